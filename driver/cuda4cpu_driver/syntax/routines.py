"""The pieces of device code, and where each touches volatile memory that threads may share.

Everything goes by name. Taking too much for volatile costs time, but changes no result.
"""

from collections.abc import Callable
from functools import cached_property

from .declarations import Declaration, walk
from .source import Source
from .spaces import HOST, marked_blocks
from .statements import Statement, parse_statement
from .words import ASM, BUILTIN_TYPES, SPECIFIERS, is_name, word_set

_VOLATILE = word_set("volatile __volatile__")
_POINTERS = word_set("* & &&")
_AFTER_DECLARED_NAME = word_set("= ; , : ( ) [ {")
_NOT_ON_THE_STACK = word_set("__shared__ static extern typedef")


class Routine:
    """A device function, or a device lambda of host code."""

    def __init__(self, source: Source, name: str, body: range, volatile_uses: list[int]) -> None:
        self.source = source
        self.name = name
        self.body = body
        self.volatile_uses = volatile_uses
        self.parameters = range(0)

    @cached_property
    def tree(self) -> Statement:
        return parse_statement(self.source, self.body.start, self.body.stop)

    @cached_property
    def words(self) -> set[str]:
        return set(self.source.words[self.body.start : self.body.stop])


def find_routines(
    source: Source, declarations: list[Declaration], spaces: bytearray
) -> list[Routine]:
    everywhere = _Volatiles(source, set(_VOLATILE), set())
    for declaration in walk(declarations):
        if declaration.kind == "other" and not declaration.declarator.is_function:
            everywhere.read(declaration.tokens, in_function=False)
        elif declaration.declarator.is_function:  # it may return a volatile pointer
            head = range(declaration.tokens.start, declaration.declarator.name.stop)
            everywhere.read(head, in_function=False)

    routines = []
    for declaration in walk(declarations):
        if declaration.members:
            continue
        is_device = declaration.kind == "function" and spaces[declaration.body.start] != HOST
        bodies = [declaration.body] if is_device else _device_lambdas(source, declaration)
        if not bodies:
            continue
        names = _Volatiles(source, set(everywhere.types), set(everywhere.variables))
        uses = names.read(declaration.tokens, in_function=True)
        name = source.words[declaration.declarator.last_name] if is_device else ""
        for body in bodies:
            routines.append(Routine(source, name, body, [at for at in uses if at in body]))
        if is_device:
            routines[-1].parameters = range(declaration.parameters, declaration.body.start)
    return routines


def callers_of(
    routines: list[Routine], seeds: set[str], is_seed: Callable[[Routine], bool]
) -> set[str]:
    """`seeds`, the names of the routines that are seeds, and of all that lead to one of those."""
    found = seeds | {routine.name for routine in routines if routine.name and is_seed(routine)}
    newest = found
    while newest:
        newest = {r.name for r in routines if r.name and not r.words.isdisjoint(newest)} - found
        found |= newest
    return found


def _device_lambdas(source: Source, declaration: Declaration) -> list[range]:
    code = declaration.body or range(declaration.declarator.name.stop, declaration.tokens.stop)
    bodies: list[range] = []
    for body, space in marked_blocks(source, code):
        if space != HOST and not (bodies and body.start in bodies[-1]):
            bodies.append(body)
    return bodies


def statement_around(source: Source, at: int) -> list[str]:
    """The words from the last `;` or brace to the next."""
    words = source.words
    start = end = at
    while words[start - 1] not in (";", "{", "}", ""):
        start -= 1
    while words[end] not in (";", "{", "}", ""):
        end += 1
    return words[start:end]


class _Volatiles:
    def __init__(self, source: Source, types: set[str], variables: set[str]) -> None:
        self.source, self.types, self.variables = source, types, variables

    def read(self, tokens: range, in_function: bool) -> list[int]:
        """Learns the names that these tokens declare, and gives their uses and the casts."""
        words = self.source.words
        present = words[tokens.start : tokens.stop]
        if self.types.isdisjoint(present) and self.variables.isdisjoint(present):
            return []
        uses: list[int] = []
        declared: set[int] = set()
        for at in tokens:
            if words[at] in self.types and at not in declared and words[at - 1] not in ASM:
                names = self._declared_after(at)
                declared.update(names)
                self._learn(at, names, in_function)
                uses += [at] * (not names)
            elif words[at] in ("auto", "using"):
                declared.update(self._learn_alias(at))
            elif words[at] in self.variables and at not in declared:
                uses.append(at)
        return uses

    def _declared_after(self, at: int) -> list[int]:
        source, words = self.source, self.source.words
        names = []
        at += 1
        while True:
            at = source.skip_attributes(at)
            word = words[at]
            is_own = is_name(word) and word not in BUILTIN_TYPES and word not in SPECIFIERS
            if is_own and words[source.skip_attributes(at + 1)] in _AFTER_DECLARED_NAME:
                names.append(at)
                while words[at] not in (",", ";", ")", "}", ""):
                    at = source.skip(at)
                # In a list of parameters, a type comes next.
                if words[at] != "," or is_name(words[at + 2]) or words[at + 2] in ("*", "&", "<"):
                    return names
            elif word == "<":
                at = source.skip_template_arguments(at) - 1
            elif not (is_name(word) or word in _POINTERS or word == "::") and (
                word != "(" or words[at + 1] not in _POINTERS
            ):
                return names
            at += 1

    def _learn(self, at: int, names: list[int], in_function: bool) -> None:
        words = self.source.words
        statement = statement_around(self.source, at)
        for name in names:
            is_private = (
                in_function
                and words[at] in _VOLATILE
                and _POINTERS.isdisjoint(words[at:name])
                and words[name + 1] != "["
                and _NOT_ON_THE_STACK.isdisjoint(statement)
            )
            if not is_private:
                (self.types if "typedef" in statement else self.variables).add(words[name])

    def _learn_alias(self, at: int) -> list[int]:
        """Reads `using name = ...` and `auto name = ...`."""
        source, words = self.source, self.source.words
        name = end = at + 1 + (words[at + 1] in _POINTERS)
        if words[name + 1] != "=":
            return []
        while words[end] not in (";", ")", "}", ""):
            end = source.skip(end)
        value = words[name + 2 : end]
        if self.types.isdisjoint(value) and self.variables.isdisjoint(value):
            return []
        (self.types if words[at] == "using" else self.variables).add(words[name])
        return [name]
