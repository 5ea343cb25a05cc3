"""Where device code may see what other threads, or time, do meanwhile.

Everything goes by name, and errs towards seeing too much, which only costs time.
"""

import re

from .declarations import Declaration, walk
from .routines import Routine, callers_of
from .source import Source
from .statements import Statement
from .words import is_name, word_set

_WATCHES = re.compile(
    r"atomic[A-Z]\w*|__(nv_)?atomic_\w+|__threadfence\w*|__ldc[gv]|__nanosleep|memory_order\w*"
    # The text of an asm statement.
    r'|".*(ld(\.\w+)*\.(volatile|acquire|relaxed|c[gv])|atom\.|nanosleep|%clock|%globaltimer).*"'
)
# These are also common names of variables and functions.
_CLOCKS = word_set("clock clock64 wall_clock64")
_ATOMIC_MEMBERS = word_set(
    "load exchange compare_exchange_weak compare_exchange_strong test_and_set "
    "fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_min fetch_max"
)
_AFTER_ADDRESS = word_set(", ) ; } >")
# The loop that makes any atomic from atomicCAS. It only goes round when another thread got on.
_RETRY = re.compile(r"do \{ .*\} while \( (\w+) != (\w+) \) ;")


class Watches:
    def __init__(
        self, source: Source, declarations: list[Declaration], routines: list[Routine]
    ) -> None:
        self.source, self.routines = source, routines
        self.known: dict[Routine, list[int]] = {}
        self.watchers = callers_of(
            routines,
            _defined_elsewhere(source, declarations, routines),
            lambda routine: bool(_watches(routine, set())),
        )
        self.has_nameless_watcher = self._has_nameless_watcher(declarations)
        self.handed_a_watch = self._generic_routines_handed_a_watch()

    def of(self, routine: Routine) -> list[int]:
        """The tokens through which a routine watches, in order."""
        if routine not in self.known:
            self.known[routine] = _watches(routine, self.watchers)
        return self.known[routine]

    def may_be_unseen(self, routine: Routine) -> bool:
        """Whether it may also watch through an operator, a pointer or a template's parameter."""
        return self.has_nameless_watcher or routine.name in self.handed_a_watch

    def _has_nameless_watcher(self, declarations: list[Declaration]) -> bool:
        """Whether a watcher is an operator or a lambda of host code, or has its address taken."""
        if any(r.name in ("operator", "") and self.of(r) for r in self.routines):
            return True
        source, words = self.source, self.source.words
        # A kernel's address is for the host.
        kernels = {
            words[declaration.declarator.last_name]
            for declaration in walk(declarations)
            if "__global__" in declaration.qualifiers
        }
        functions = self.watchers - kernels
        return bool(functions) and any(
            words[at - 1] in ("&", "=", "(", ",", "{", "<") and words[at + 1] in _AFTER_ADDRESS
            for at in source.find(functions, range(source.count))
        )

    def _generic_routines_handed_a_watch(self) -> set[str]:
        source, words = self.source, self.source.words
        watching = [routine for routine in self.routines if self.of(routine)]
        if not watching:
            return set()
        open_types = {"auto"} | {
            words[at + 1 + (words[at + 1] == "...")]
            for at in source.find({"class", "typename"}, range(source.count))
            if words[at - 1] in ("<", ",")
        }
        generic = [r for r in self.routines if source.find(open_types, r.parameters)]
        names = {routine.name for routine in generic}
        found = {
            words[at]
            for routine in watching
            for at in source.find(names, routine.body)
            if self._is_handed_a_watch(routine, at)
        }
        newest = found
        while newest:  # they may hand it on
            newest = {name for r in generic if r.name in newest for name in r.words & names} - found
            found |= newest
        return found

    def _is_handed_a_watch(self, caller: Routine, name: int) -> bool:
        source, words = self.source, self.source.words
        opener = source.skip_template_arguments(name + 1) if words[name + 1] == "<" else name + 1
        if words[opener] != "(":
            return False
        call = range(name + 1, source.skip(opener))
        watches = self.of(caller)
        if any(at in call for at in watches):
            return True
        # A lambda that has been given a name.
        passed = {word for word in words[call.start : call.stop] if is_name(word)}
        return any(
            words[at + 1 : at + 3] == ["=", "["]
            and any(each in _up_to_semicolon(source, at) for each in watches)
            for at in source.find(passed, caller.body)
        )


def _up_to_semicolon(source: Source, at: int) -> range:
    ends = (each for each in source.outermost(at, source.count) if source.words[each] == ";")
    return range(at, next(ends, at))


def _defined_elsewhere(
    source: Source, declarations: list[Declaration], routines: list[Routine]
) -> set[str]:
    declared = {
        source.words[declaration.declarator.last_name]
        for declaration in walk(declarations)
        if declaration.declarator.is_function
        and "__device__" in declaration.qualifiers
        and source.words[declaration.tokens.stop - 3] != "="  # default, delete or pure
        and "3" not in source.lines[declaration.tokens.start].segment.flags
    }
    return declared - {routine.name for routine in routines}


def _watches(routine: Routine, functions: set[str]) -> list[int]:
    source = routine.source
    names = {word for word in routine.words if word in functions or _WATCHES.fullmatch(word)}
    found = set(source.find(names, routine.body)) if names else set()
    if calls := routine.words & (_CLOCKS | _ATOMIC_MEMBERS):
        found.update(at for at in source.find(calls, routine.body) if _is_library_call(source, at))
    if not found:
        return routine.volatile_uses
    for statement in routine.tree.walk():
        if not statement.kind and source.words[statement.tokens.start].startswith("atomic"):
            if source.words[statement.tokens.start] not in functions:
                found.discard(statement.tokens.start)  # its result is not used
        elif statement.kind == "do" and _is_retry(source, statement):
            found.difference_update(source.find({"atomicCAS"}, statement.tokens))
    return sorted(found.union(routine.volatile_uses))


def _is_library_call(source: Source, name: int) -> bool:
    is_member = source.words[name - 1] in (".", "->")
    return source.words[name + 1] == "(" and is_member == (source.words[name] in _ATOMIC_MEMBERS)


def _is_retry(source: Source, loop: Statement) -> bool:
    text = " ".join(source.words[loop.tokens.start : loop.tokens.stop])
    match = _RETRY.fullmatch(text)
    return match is not None and any(
        f" {assumed} = {old} ;" in text
        and re.search(rf" {old} = atomicCAS \( [^,]*, {assumed} ,", text)
        for assumed, old in (match.groups(), match.groups()[::-1])
    )
