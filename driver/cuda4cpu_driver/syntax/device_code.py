"""Rewrites the calls and statements that mean something else in device code."""

from collections import Counter

from .declarations import Declaration, Scope, walk
from .source import Source
from .spaces import HOST
from .words import can_end_type

_LIBRARY = frozenset(("malloc", "free", "clock"))
_BARRIERS = frozenset(f"__syncthreads{form}" for form in ("", "_count", "_and", "_or"))


def rewrite_device_code(source: Source, declarations: list[Declaration], spaces: bytearray) -> None:
    library = _Library(source, declarations)
    wanted = _LIBRARY | _BARRIERS
    for declaration in walk(declarations):
        if declaration.members:
            continue
        barriers: Counter[tuple[str, int]] = Counter()
        for at in source.find(wanted, declaration.tokens):
            word = source.words[at]
            if word in _BARRIERS:
                _number_barrier(source, at, barriers)
            elif spaces[at] != HOST:
                library.redirect(at, declaration)


def _number_barrier(source: Source, at: int, seen: Counter[tuple[str, int]]) -> None:
    words = source.words
    if words[at + 1] != "(" or words[at - 1] in (".", "->") or can_end_type(words[at - 1]):
        return
    line = source.lines[at]
    key = (line.segment.file, line.number)
    if seen[key]:
        comma = "" if words[at + 2] == ")" else ", "
        site = f"{comma}{{__builtin_FILE(), __builtin_LINE(), {seen[key]}}}"
        source.insert_before(source.partner[at + 1], site)
    seen[key] += 1


class _Library:
    """Redirects calls of the C library, but not of the user's own things of the same names."""

    def __init__(self, source: Source, declarations: list[Declaration]) -> None:
        self.source = source
        self.own: set[Scope] = set()
        self.members: set[str] = set()
        self.derived_classes: set[Scope] = set()
        self.locals: dict[Declaration, set[str]] = {}
        for declaration in walk(declarations):
            name = source.words[declaration.declarator.last_name]
            if (
                declaration.members
                and ":" in source.words[declaration.head.start : declaration.head.stop]
            ):
                self.derived_classes.add(declaration.members[0].scope)
            if name in _LIBRARY and (declaration.scope or declaration.kind == "function"):
                if "using" not in declaration.specifiers:
                    self.own.add(declaration.full_name)
                if declaration.in_class:
                    self.members.add(name)

    def redirect(self, at: int, function: Declaration) -> None:
        words = self.source.words
        name, start = words[at], at
        if words[at - 1] == "::":
            start -= 1
            if words[start - 1] == "std":
                start -= 1 + (words[start - 2] == "::")
            elif (name,) in self.own:
                return
        elif self._is_hidden(name, function):
            return
        before = words[start - 1]
        if words[at + 1] != "(" or before in (".", "->") or can_end_type(before):
            return
        if before == ">" and words[start] == "::":  # a member of a template
            return
        self.source.erase(range(start, at))
        self.source.replace(at, f" ::cuda4cpu_{name}")

    def _is_hidden(self, name: str, function: Declaration) -> bool:
        scope = function.full_name[:-1]
        return (
            any((*scope[:length], name) in self.own for length in range(len(scope) + 1))
            or (name in self.members and scope in self.derived_classes)
            or name in self._locals(function)
        )

    def _locals(self, function: Declaration) -> set[str]:
        if function not in self.locals:
            words = self.source.words
            code = range(function.declarator.name.stop, function.tokens.stop)
            self.locals[function] = {
                words[at]
                for at in self.source.find(_LIBRARY, code)
                if can_end_type(words[at - 1])
                or (words[at - 1] in ("*", "&", "&&", ">") and words[at + 1] != "(")
            }
        return self.locals[function]
