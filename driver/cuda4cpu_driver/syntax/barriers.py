"""Tells apart the barriers of one line."""

from collections import Counter

from .declarations import Declaration, walk
from .source import Source
from .words import can_end_type

_BARRIERS = frozenset(f"__syncthreads{form}" for form in ("", "_count", "_and", "_or"))


def number_barriers(source: Source, declarations: list[Declaration]) -> None:
    for declaration in walk(declarations):
        seen: Counter[tuple[str, int]] = Counter()
        for at in () if declaration.members else source.find(_BARRIERS, declaration.tokens):
            _number(source, at, seen)


def _number(source: Source, at: int, seen: Counter[tuple[str, int]]) -> None:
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
