"""Finds the name in a declaration, without knowing which identifiers are types."""

from typing import NamedTuple

from .source import Source
from .words import (
    BUILTIN_TYPES,
    CLASS_KEYS,
    QUALIFIERS,
    SPECIFIERS,
    STORAGE_CLASSES,
    TYPE_OPERATORS,
    is_literal,
    is_name,
)

_POINTERS = frozenset(("*", "&", "&&"))
_AFTER_NAME = frozenset("(=;[,")


class Declarator(NamedTuple):
    name: range  # with its qualifiers; if there is none, an empty range where it would stand
    last_name: int  # the identifier after the last `::`
    is_function: bool


def find_declarator(source: Source, tokens: range, after_comma: bool = False) -> Declarator:
    """The first declarator of a declaration or a parameter; or a later one, `after_comma`."""
    words = source.words
    has_type = after_comma
    at = tokens.start
    while (at := source.skip_attributes(at)) < tokens.stop:
        word = words[at]
        if word == "template" and words[at + 1] == "<":
            at = source.skip_template_arguments(at + 1)
        elif word == "explicit" and words[at + 1] == "(":
            at = source.skip(at + 1)
        elif word == "requires":
            at = _skip_constraint(source, at)
        elif _is_part_of_type(source, at, has_type):
            has_type |= word in BUILTIN_TYPES
            at += 1
        elif word in CLASS_KEYS or word == "enum" or word in TYPE_OPERATORS:
            has_type, at = True, _skip_type(source, at, tokens.stop)
        elif word in ("::", "~") or is_name(word):
            end, last = _read_name(source, at)
            is_function = _opens_parameters(source, source.skip_attributes(end))
            if words[end] != "*" or words[end - 1] != "::":  # else a pointer to a member
                if (has_type and words[end] != "auto") or (is_function and not _nests(source, end)):
                    return Declarator(range(at, end), last, is_function)
                has_type = True
            at = end
        else:
            break
    at = min(at, tokens.stop)
    return Declarator(range(at, at), at, False)


def all_declarators(source: Source, tokens: range) -> list[tuple[Declarator, range]]:
    """Each declarator of a declaration, with the tokens that follow its name."""
    first = find_declarator(source, tokens)
    parts = source.split_at_commas(first.name.stop, tokens.stop)
    found = [(first, parts[0])]
    for part in parts[1:]:
        declarator = find_declarator(source, part, after_comma=True)
        found.append((declarator, range(declarator.name.stop, part.stop)))
    return found


def has_initializer(source: Source, rest: range) -> bool:
    return any(source.words[at] in ("=", "{") for at in source.outermost(rest.start, rest.stop))


def first_specifier(source: Source, tokens: range) -> int:
    """Where a storage class may go: standard attributes such as alignas must come before it."""
    words = source.words
    at = source.skip_attributes(tokens.start)
    while words[at] in QUALIFIERS or words[at] in STORAGE_CLASSES or words[at].startswith('"'):
        at = source.skip_attributes(at + 1)
    return min(at, tokens.stop)


def _is_part_of_type(source: Source, at: int, has_type: bool) -> bool:
    word = source.words[at]
    return (
        word in SPECIFIERS
        or word in BUILTIN_TYPES
        or word in _POINTERS
        or word == "..."
        or word.startswith('"')  # extern "C"
        or (has_type and (_nests(source, at) or _wraps_name(source, at)))
    )


def _nests(source: Source, at: int) -> bool:
    """Whether a parenthesis opens a declarator such as `(*name)` or `(Class::*name)`."""
    words = source.words
    if words[at] != "(":
        return False
    return words[at + 1] in _POINTERS or (
        is_name(words[at + 1]) and words[at + 2 : at + 4] == ["::", "*"]
    )


def _wraps_name(source: Source, at: int) -> bool:
    """Whether this is `(max)(...)`, which keeps a macro from expanding, or a macro's `(x) = 1`."""
    words = source.words
    return words[at] == "(" and words[at + 2] == ")" and words[at + 3] in _AFTER_NAME


def _opens_parameters(source: Source, at: int) -> bool:
    words = source.words
    if words[at] == ")" and _wraps_name(source, at - 2):
        at += 1
    return words[at] == "(" and not is_literal(words[at + 1]) and words[at + 1] not in ("-", "&")


def _read_name(source: Source, at: int) -> tuple[int, int]:
    """The end of a name such as `::a<int>::b<2>`, and its last identifier."""
    words = source.words
    last = at
    while True:
        while words[at] in ("::", "~", "template"):
            at += 1
        if words[at] == "operator":
            return _skip_operator(source, at), at
        if not is_name(words[at]):
            return at, last
        last = at
        at += 1
        if words[at] == "<":
            at = source.skip_template_arguments(at)
        if words[at] != "::":
            return at, last


def _skip_operator(source: Source, at: int) -> int:
    words = source.words
    at = min(source.skip(at + 1), source.count)  # the first pair of `operator()()`
    while words[at] not in ("(", ";", "{", "}", ""):
        at += 1
    return at


def _skip_type(source: Source, at: int, end: int) -> int:
    """Passes `decltype(...)`, `struct name`, or the definition of a class or an enumeration."""
    words = source.words
    if words[at] in TYPE_OPERATORS:
        at = source.skip(at + 1)
        return _read_name(source, at)[0] if words[at] == "::" else at
    at = source.skip_attributes(at + 1 + (words[at + 1] in CLASS_KEYS))
    at = _read_name(source, at)[0]
    at += words[at] == "final"
    if words[at] == ":":
        at = next((i for i in source.outermost(at, end) if words[i] in ("{", ";")), end)
    return source.skip(at) if words[at] == "{" else at


def _skip_constraint(source: Source, at: int) -> int:
    """Passes `requires A<T> && (B || C) && requires (T t) { ... }`."""
    words = source.words
    while words[at] in ("requires", "&&", "||", "and", "or"):
        at += 1
        if words[at] == "requires":
            at = source.skip(at + 1) if words[at + 1] == "(" else at + 1
        at = source.skip(at) if words[at] in ("(", "{") else _read_name(source, at)[0]
    return at
