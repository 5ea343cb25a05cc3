"""The statements of a function's body, as a tree."""

from collections.abc import Iterator
from typing import NamedTuple

from .source import Source
from .words import ATTRIBUTES, is_name, word_set

MAX_NESTING = 256  # what the C++ standard suggests, and clang's limit
LOOPS = word_set("for while do")
_WITH_HEADER = word_set("if for while switch")
_COMPOUND = _WITH_HEADER | {"do", "{"}
_ASSIGNMENTS = word_set("= += -= *= /= %= ^= &= |=")


class Statement(NamedTuple):
    kind: str  # "{", a keyword such as "for", or "" for a simple statement
    tokens: range  # without its labels
    header: range  # with its parentheses
    parts: list["Statement"]  # an `if` has the branches of its whole chain

    def walk(self) -> Iterator["Statement"]:
        yield self
        for part in self.parts:
            yield from part.walk()


def is_assignment(source: Source, at: int) -> bool:
    """The lexer splits `<<=` and `>>=` after their first character."""
    word = source.words[at]
    return word in _ASSIGNMENTS or (word in ("<=", ">=") and source.words[at - 1] == word[0])


def declaration_around(source: Source, at: int) -> range:
    """The declaration in a function that has this specifier, without its semicolon."""
    words = source.words
    start = end = at
    while True:
        word = words[start - 1]
        opener = source.partner.get(start - 1, start - 1)
        if word == "]" or (word == ")" and words[opener - 1] in ATTRIBUTES):
            start = opener
        elif is_name(word) or word in ("::", "<", ">", ",", "*") or word[:1].isdigit():
            start -= 1
        else:
            break
    while words[end] not in (";", ")", "}", ""):
        end = source.skip(end)
    return range(start, end)


def clauses(source: Source, loop: Statement) -> list[range]:
    """The start, the condition and the step of a `for`. A range `for` has fewer."""
    ends, at = [loop.header[0]], loop.header[1]
    while at < loop.header[-1]:
        ends += [at] * (source.words[at] == ";")
        at = source.skip(at)
    return [range(a + 1, b) for a, b in zip(ends, [*ends[1:], loop.header[-1]], strict=True)]


def loops_in(source: Source, tokens: range) -> Iterator[Statement]:
    """All that are well-formed, also those of lambdas and local classes."""
    conditions = set()  # of `do` loops
    for at in source.find(LOOPS, tokens):
        if at + 1 not in conditions:
            loop = parse_statement(source, at, tokens.stop)
            conditions.add(loop.header.start)
            if len(loop.header) > 2:
                yield loop


def parse_statement(source: Source, at: int, limit: int, depth: int = 0) -> Statement:
    words = source.words
    start = _skip_labels(source, at, limit)
    kind = words[start] if start < limit else ""
    header, parts = range(start, start), []

    def read_part(at: int, limit: int = limit) -> int:
        parts.append(_parse_nested(source, at, limit, depth + 1))
        return parts[-1].tokens.stop

    def read_header(keyword: int) -> range:
        opener = keyword + 1 + (words[keyword + 1] == "constexpr")
        return range(opener, min(source.skip(opener), limit) if words[opener] == "(" else opener)

    if kind == "{":
        at, end = start + 1, source.skip(start)
        while at < end - 1:
            at = read_part(at, end - 1)
    elif kind in _WITH_HEADER:
        header = read_header(start)
        end = read_part(header.stop)
        while kind == "if" and words[end : end + 2] == ["else", "if"] and end < limit:
            end = read_part(read_header(end + 1).stop)
        if kind == "if" and words[end] == "else":
            end = read_part(end + 1)
    elif kind == "do":
        header = read_header(read_part(start + 1))
        end = header.stop + 1
    else:
        kind, end = "", _find_outermost(source, ";", start, limit) + 1
    return Statement(kind, range(start, max(start, min(end, limit))), header, parts)


def _parse_nested(source: Source, at: int, limit: int, depth: int) -> Statement:
    if depth > MAX_NESTING:
        source.refuse(at, f"statements are nested more than {MAX_NESTING} deep")
    return parse_statement(source, at, limit, depth)


def _find_outermost(source: Source, word: str, at: int, limit: int) -> int:
    while at < limit and source.words[at] != word:
        at = source.skip(at)
    return min(at, limit)


def _skip_labels(source: Source, at: int, limit: int) -> int:
    words = source.words
    while at < limit:
        if words[at] == "case":
            at = _find_outermost(source, ":", at, limit) + 1
        elif is_name(words[at]) and words[at + 1] == ":":
            at += 2
        elif (after := source.skip_attributes(at)) != at and words[after] in _COMPOUND:
            at = after
        else:
            break
    return min(at, limit)
