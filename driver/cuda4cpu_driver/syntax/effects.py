"""Tells code that surely changes nothing but its thread's local variables."""

import re

from .routines import Routine, statement_around
from .source import Source
from .statements import is_assignment
from .words import ASM, BUILTIN_TYPES, can_end_type, is_literal, is_name, word_set

# Not the clocks: a loop that reads one ends by itself.
_HARMLESS = re.compile(
    r"__(threadfence|syncthreads|syncwarp|shfl|ballot|any|all|activemask|ld|popc|ffs|clz)\w*"
    r"|__nanosleep|__nv_atomic_(load_n|thread_fence)|__atomic_load_n"
    r"|if|for|while|switch|return|sizeof|min|max"
)
# Made again with the same constant, these change nothing more.
_SETTLING_ATOMIC = re.compile(r"atomic(CAS|Exch|Min|Max|And|Or)(_block|_system)?")
_COUNTING_ATOMIC = re.compile(r"atomic(Add|Sub|Xor)(_block|_system)?")
_ZERO = re.compile(r"0[.0]*[a-zA-Z]*")
_NOT_IN_A_REGISTER = word_set("__shared__ static extern volatile")


def changed_names(source: Source, tokens: range) -> list[str]:
    """What each assignment, `++` and `--` changes: a variable's name, or "" for anything else."""
    words = source.words
    names = []
    for at in tokens:
        if words[at] in ("++", "--") and not can_end_type(words[at - 1]):
            is_plain = words[at - 1] != "]" and words[at + 2] not in ("[", ".", "->", "(", "::")
            names.append(words[at + 1] if is_plain and is_name(words[at + 1]) else "")
        elif words[at] in ("++", "--") or is_assignment(source, at):
            target = at - 1 - (words[at] in ("<=", ">="))
            is_plain = words[target - 1] not in (".", "->", "*", "::")
            names.append(words[target] if is_plain and is_name(words[target]) else "")
    return names


class Effects:
    def __init__(self, source: Source, routines: list[Routine]) -> None:
        self.source = source
        self.routines: dict[str, list[Routine]] = {}
        for routine in routines:
            self.routines.setdefault(routine.name, []).append(routine)
        self.known: dict[str, bool] = {}
        self.locals: dict[Routine, set[str]] = {}
        self.depth = 0

    def only_reads(self, routine: Routine, tokens: range) -> bool:
        changed = set(changed_names(self.source, tokens))
        return changed <= self._locals_of(routine) and self.calls_are_harmless(tokens)

    def calls_are_harmless(self, tokens: range) -> bool:
        source = self.source
        return not source.find(ASM | {"new", "delete"}, tokens) and all(
            self._is_harmless(at) for at in source.find({"("}, tokens)
        )

    def _is_harmless(self, opener: int) -> bool:
        source, words = self.source, self.source.words
        name = words[opener - 1]
        if name in (")", ">", "]"):  # a cast, or a call that cannot be followed
            return name != "]" and (words[opener - 2] in BUILTIN_TYPES | {"*", "&"})
        if not is_name(name) or name in BUILTIN_TYPES:
            return True
        if name in self.routines:
            return self._function_only_reads(name)
        arguments = source.arguments(opener)
        operand = source.spell(arguments[1]) if len(arguments) > 1 else ""
        if _SETTLING_ATOMIC.fullmatch(name):
            return len(arguments) > 1 and len(arguments[1]) == 1 and is_literal(operand)
        if _COUNTING_ATOMIC.fullmatch(name):
            return bool(_ZERO.fullmatch(operand))
        return bool(_HARMLESS.fullmatch(name))

    def _function_only_reads(self, name: str) -> bool:
        if name not in self.known and self.depth < 20:
            self.known[name] = False  # for a recursive call
            self.depth += 1
            self.known[name] = all(self.only_reads(r, r.body) for r in self.routines[name])
            self.depth -= 1
        return self.known.get(name, False)

    def _locals_of(self, routine: Routine) -> set[str]:
        if routine not in self.locals:
            words = self.source.words
            declared, elsewhere = set(), set()
            for at in (*routine.parameters, *routine.body):
                if words[at] in _NOT_IN_A_REGISTER and at in routine.body:
                    statement = statement_around(self.source, at)
                    elsewhere.update(statement[: [*statement, "="].index("=")])
                elif words[at - 1] in ("&", "&&") and words[at + 1] in ("=", "{", ",", ")"):
                    elsewhere.add(words[at])
                elif is_name(words[at]) and can_end_type(words[at - 1]):
                    declared.add(words[at])
            self.locals[routine] = declared - elsewhere
        return self.locals[routine]
