"""Gives a lambda the same name on both sides, where only one of them has some earlier lambda.

g++ names a lambda by its number in its function, and a kernel's two records are paired by name.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .source import CLOSERS, Source
from .spaces import DEVICE
from .unit import Unit
from .words import BEFORE_EXPRESSION, is_literal, is_name

# With this, g++ 13 and later count a function's lambdas as g++ 12 does: all in one row.
COUNTING_OPTION = "-fabi-version=17"

_Key = tuple[str, int, int]  # a file, a line, and how many lambdas come before on that line


class Lambda(NamedTuple):
    tokens: range
    body: range


def lambda_at(source: Source, at: int) -> Lambda | None:
    """The one that begins at this token."""
    words, before = source.words, source.words[at - 1]
    follows_operand = (is_name(before) and before not in BEFORE_EXPRESSION) or is_literal(before)
    if words[at] != "[" or "[" in (before, words[at + 1]) or follows_operand or before == "]":
        return None
    end = source.skip(at)
    while words[end] not in ("{", ";", "=", ",", "") and words[end] not in CLOSERS:
        end = source.skip_template_arguments(end) if words[end] == "<" else source.skip(end)
    return (
        Lambda(range(at, source.skip(end)), range(end, source.skip(end)))
        if words[end] == "{"
        else None
    )


def align_lambdas(host: Unit, device: Unit, needs_qualifier: bool) -> bool:
    """Adds empty lambdas to the side that has fewer. Says whether the sides differed."""
    on_host, on_device = _functions(host, needs_qualifier), _functions(device, needs_qualifier)
    found = [
        _align((host.source, device.source), (on_host[key], on_device[key]))
        for key in on_host.keys() & on_device.keys()
    ]
    return any(found)


def _functions(unit: Unit, needs_qualifier: bool) -> dict[tuple[str, int], range]:
    """The bodies from which a lambda may go to a kernel, by their places."""
    source = unit.source
    return {
        (source.lines[each.body[0]].segment.file, source.lines[each.body[0]].number): each.body
        for each in unit.functions
        if unit.space_of(each) != DEVICE
        and source.find({"__device__" if needs_qualifier else "["}, each.body)
    }


def _outermost_lambdas(source: Source, body: range) -> Iterator[tuple[_Key, Lambda]]:
    seen: Counter[tuple[str, int]] = Counter()
    end = 0
    for at in source.find({"["}, body):
        if at >= end and (found := lambda_at(source, at)):
            end, line = found.tokens.stop, (source.lines[at].segment.file, source.lines[at].number)
            yield (*line, seen[line]), found
            seen[line] += 1


def _align(sources: tuple[Source, Source], bodies: tuple[range, range]) -> bool:
    sides = [dict(_outermost_lambdas(*each)) for each in zip(sources, bodies, strict=True)]
    numbers = [{key: number for number, key in enumerate(side)} for side in sides]
    differ, added = sides[0].keys() != sides[1].keys(), [0, 0]
    for key in filter(sides[1].__contains__, sides[0]):
        own = [numbers[side][key] + added[side] for side in (0, 1)]
        for side in (0, 1):
            if lacking := max(own) - own[side]:
                sources[side].wrap(sides[side][key].tokens, "(" + "(void)[] {}, " * lacking, ")")
                added[side] += lacking
        differ |= _align(sources, (sides[0][key].body, sides[1][key].body))
    return differ
