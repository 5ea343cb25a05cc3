"""Lines up the contents of one scope, as the host and the device see it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from .declarations import Declaration
from .declarators import find_declarator
from .source import Source


class Piece(NamedTuple):
    """A declaration, or text between declarations: a directive or part of a system header."""

    key: Hashable  # the same on both sides
    depth: int  # of #include
    declaration: Declaration | None = None
    text: str = ""


def pieces_of(
    source: Source,
    declarations: list[Declaration],
    span: range,
    whole: set[Hashable],
    with_includes: bool,
) -> list[Piece]:
    """The pieces of a span of text. System segments go line by line, but for the `whole` ones."""
    pieces: list[Piece] = []
    position = span.start
    for declaration in declarations:
        first = declaration.tokens.start
        pieces += _between(source, range(position, source.starts[first]), whole, with_includes)
        pieces.append(
            Piece(_key(source, declaration), source.lines[first].segment.depth, declaration)
        )
        position = source.end(declaration.tokens[-1])
    pieces += _between(source, range(position, span.stop), whole, with_includes)

    seen: Counter[Hashable] = Counter()
    for index, piece in enumerate(pieces):
        seen[piece.key] += 1
        pieces[index] = piece._replace(key=(piece.key, seen[piece.key]))
    return pieces


def interleave(
    host: list[Piece], device: list[Piece]
) -> Iterator[tuple[Piece | None, Piece | None]]:
    """Every piece once, with its twin if it has one, and after all that precedes it on its side."""
    sides = host, device
    waiting = [{piece.key: piece for piece in side} for side in sides]
    positions = [0, 0]
    leader, leader_depth = 0, None
    while waiting[0] or waiting[1]:
        heads: list[Piece | None] = []
        for number, side in enumerate(sides):
            while (
                positions[number] < len(side) and side[positions[number]].key not in waiting[number]
            ):
                positions[number] += 1
            heads.append(side[positions[number]] if waiting[number] else None)
        first, second = heads
        if first and second and first.key == second.key:
            chosen, leader_depth = first, None
        elif first and second and first.key in waiting[1] and second.key in waiting[0]:
            # One side includes a header earlier than the other. That side leads to its end.
            pair = first, second
            if leader_depth is None or pair[leader].depth < leader_depth:
                leader = int(second.depth > first.depth)
                leader_depth = min(first.depth, second.depth) + (first.depth != second.depth)
            chosen = pair[leader]
        else:
            alone = [
                head
                for number, head in enumerate(heads)
                if head and head.key not in waiting[1 - number]
            ]
            # Finish one side's run before starting the other's: a run may be part of a header.
            chosen = alone[-1] if len(alone) == 2 and leader else alone[0]
            if leader_depth is None:
                leader = int(chosen is second)
        yield waiting[0].pop(chosen.key, None), waiting[1].pop(chosen.key, None)


def _key(source: Source, declaration: Declaration) -> Hashable:
    words = source.words
    name = declaration.declarator.name
    if declaration.kind == "namespace":
        line = source.lines[declaration.tokens.start]
        return line.segment.file, line.number, source.spell(declaration.head)
    if declaration.kind == "class" and declaration.class_name:
        return "class", source.spell(declaration.class_name)
    if declaration.declarator.is_function and declaration.kind != "class":
        return declaration.kind, _signature(source, declaration)
    if name and (words[name.start - 1] != "using" or words[name.stop] == "="):
        return "extern" in declaration.specifiers, tuple(words[name.start : name.stop])
    if enumeration := source.find({"{"}, declaration.tokens):
        return tuple(words[declaration.tokens.start : enumeration[0] + 2])
    return tuple(words[declaration.tokens.start : declaration.tokens.stop])


def _signature(source: Source, function: Declaration) -> Hashable:
    """What tells a function from its overloads."""
    words = source.words
    name = function.declarator.name
    signature = words[name.start : name.stop]
    if "template" in function.specifiers:
        signature += function.type_words
    for tokens in source.arguments(function.parameters):
        own_name = find_declarator(source, tokens).name
        end = min(source.find({"="}, range(own_name.stop, tokens.stop)), default=tokens.stop)
        signature += [*(words[at] for at in range(tokens.start, end) if at not in own_name), ","]
    at = source.skip(function.parameters)
    while words[at] in ("const", "volatile", "&", "&&"):
        signature.append(words[at])
        at += 1
    return tuple(signature)


def _between(
    source: Source, span: range, whole: set[Hashable], with_includes: bool
) -> Iterator[Piece]:
    if "#" not in source.text[span.start : span.stop]:
        return
    number = bisect_right(source.segment_starts, span.start) - 1
    while number < len(source.segments) and (start := source.segment_starts[number]) <= span.stop:
        segment = source.segments[number]
        if with_includes and start > span.start and segment.flags[:2] in (" 1", " 2"):
            # A file returns to the one that was current when it was entered.
            before = source.segments[number - 1]
            text = before.marker_at(before.line + before.text.count("\n")) + "\n" + segment.marker()
            yield Piece(("marker", number), segment.depth, None, text)
        key = (segment.file, segment.line, segment.text)
        if not segment.lexed and key in whole:
            yield Piece(key, segment.depth, None, segment.marker_at(segment.line) + segment.text)
        else:
            text = segment.text[max(span.start - start, 0) : span.stop - start]
            first = segment.line if start >= span.start else source.line_at(span.start) + 1
            for line_number, line in enumerate(text.split("\n")[1:], first):
                if line.lstrip().startswith("#") or (line and not segment.lexed):
                    placed = f"{segment.marker_at(line_number)}\n{line}"
                    yield Piece((segment.file, line_number, line), segment.depth, None, placed)
        number += 1
