"""Finds where expressions begin and end, without knowing which identifiers are types."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from .source import CLOSERS, Source
from .words import BEFORE_EXPRESSION, BUILTIN_TYPES, is_literal, is_name, word_set

_PREFIXES = word_set("+ - * & ! ~ ++ -- :: sizeof not compl __extension__ typename")
_IN_TYPES = BUILTIN_TYPES | word_set("const volatile typename ::")
_STATEMENT_ENDS = word_set("; { }") | {""}


class Cast(NamedTuple):
    tokens: range
    type: range
    operand: range


def statement_around(source: Source, at: int) -> range:
    """From the last `;` or brace to the next."""
    start = end = at
    while source.words[start - 1] not in _STATEMENT_ENDS:
        start -= 1
    while source.words[end] not in _STATEMENT_ENDS:
        end += 1
    return range(start, end)


def casts_in(source: Source, tokens: range, types: Container[str]) -> Iterator[Cast]:
    """The casts to a built-in type or to one of these names, outer ones first."""
    words = source.words
    for at in tokens:
        word = words[at]
        if word in ("static_cast", "reinterpret_cast") and words[at + 1] == "<":
            opener = source.skip_template_arguments(at + 1)
            if words[opener] == "(" and (end := source.skip(opener)) > opener + 2:
                yield Cast(range(at, end), range(at + 2, opener - 1), range(opener + 1, end - 1))
        elif word == "(" and _is_type(source, at, types):
            start = source.skip(at)
            if (end := _unary_end(source, start, types)) > start and not _is_called(source, at):
                yield Cast(range(at, end), range(at + 1, start - 1), range(start, end))
        elif words[at + 1] == "(" and (word in BUILTIN_TYPES or word in types):
            start = postfix_start(source, at + 1)
            if len(arguments := source.arguments(at + 1)) == 1 and "." not in words[start:at]:
                yield Cast(range(start, source.skip(at + 1)), range(start, at + 1), arguments[0])


def _is_called(source: Source, opener: int) -> bool:
    """Whether a type in parentheses belongs to `sizeof`, or to a declaration of a function."""
    before = source.words[opener - 1]
    return before == "sizeof" or (is_name(before) and before not in BEFORE_EXPRESSION)


def _is_type(source: Source, opener: int, types: Container[str]) -> bool:
    inside = [source.words[at] for at in source.outermost(opener + 1, source.partner[opener])]
    return (
        bool(inside)
        and all(
            word in _IN_TYPES or word in types or following in ("::", "<") or word == "<"
            for word, following in zip(inside, [*inside[1:], ""], strict=True)
        )
        and (inside[-1] in _IN_TYPES or inside[-1] in types)
        and (inside[1:2] != ["<"] or "::" in inside)
    )


def _unary_end(source: Source, at: int, types: Container[str]) -> int:
    """The end of the operand of a cast; its start if there is none."""
    words, start = source.words, at
    while words[at] in _PREFIXES or (words[at] == "(" and _is_cast(source, at, types)):
        at = source.skip(at)
    if words[at] != "(" and not is_name(words[at]) and not is_literal(words[at]):
        return start
    at = source.skip(at)
    while True:
        if words[at] in ("(", "[", "{", "++", "--"):
            at = source.skip(at)
        elif words[at] in (".", "->", "::"):
            at += 2 + (words[at + 1] == "template")
        elif words[at] == "<" and _has_template_arguments(source, at):
            at = source.skip_template_arguments(at)
        else:
            return at


def _is_cast(source: Source, opener: int, types: Container[str]) -> bool:
    closer = source.partner[opener]
    following = source.words[closer + 1]
    if source.words[closer - 1] == "*" or is_name(following) or is_literal(following):
        return True
    return following not in CLOSERS and _is_type(source, opener, types)


def _has_template_arguments(source: Source, at: int) -> bool:
    end = source.skip_template_arguments(at)
    is_comparison = source.find({"&&", "||", "?"}, range(at, end))
    return end > at + 1 and source.words[end] in ("(", "::") and not is_comparison


def postfix_start(source: Source, end: int) -> int:
    """The start of the postfix expression that ends before a token."""
    words = source.words
    at = end
    while True:
        word = words[at - 1]
        if word in (")", "]"):
            opener = source.partner[at - 1]
            if at < end and ends_statement_head(source, opener):
                return at
            at = opener
        elif word == ">" and (opener := _template_opener(source, at - 1)) >= 0:
            at = opener
        elif is_name(word) and word not in BEFORE_EXPRESSION:
            at -= 1 + (words[at - 2] == "template")
            if words[at - 1] not in ("::", ".", "->"):
                return at
            at -= 1
        else:
            return at


def ends_statement_head(source: Source, opener: int) -> bool:
    """Whether a group is the `(x)` of `if (x)`, a cast to void or an attribute."""
    before, _, first = (source.words[opener + shift] for shift in (-1, 0, 1))
    return before in ("if", "while", "for", "switch", "constexpr") or first in ("void", "[")


def _template_opener(source: Source, at: int) -> int:
    words = source.words
    depth = 0
    outermost = -1  # stands in when a `>>` among the arguments is a shift
    while at >= 0 and words[at] not in (";", "{", "(", "["):
        if words[at] == ">":
            depth += 1
        elif words[at] == "<" and is_name(words[at - 1]) and words[at + 1] != "<":
            depth -= 1
            outermost = at
            if depth == 0:
                return _widen_past_comparison(source, at)
        at = source.partner.get(at, at) - 1
    return outermost


def _widen_past_comparison(source: Source, opener: int) -> int:
    """In `k<N < 4>` the nearest `<` is a comparison: no callee follows a `<`."""
    words = source.words
    if words[opener - 2] == "<" and is_name(words[opener - 3]):
        return opener - 2
    return opener
