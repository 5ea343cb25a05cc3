"""Makes a block's threads take turns in grid-stride loops; see cuda4cpu/strides.h.

This guesses by name, as it only changes how long a kernel takes.
"""

import re
from functools import cached_property

from ..syntax.source import Source
from ..syntax.statements import Statement, clauses
from .loops import Region, changed_names, is_range_for, site_of

# The header has this only in optimized builds.
_COUNTER = "StrideTurns"
_WIDTHS = frozenset(("gridDim", "blockDim", "num_threads", "this_grid", "this_thread_block"))
# A loop with one of these takes turns anyway.
_WAITS = re.compile(r"__syncthreads\w*|__syncwarp|__\w+_sync|sync")


class Strides:
    def __init__(self, source: Source, region: Region) -> None:
        self.source, self.tokens = source, region.tokens

    def take_turns(self, loop: Statement) -> list[str]:
        """Gives a grid-stride loop a counter, and returns the call for each of its turns."""
        source, start = self.source, loop.tokens.start
        if not self._widths or not self._strides(loop) or _is_annotated(source, start):
            return []
        # A switch gives the counter a scope, and needs nothing after the loop.
        scope = f"switch (::cuda4cpu::detail::{_COUNTER} __cuda_turns; 0) default:"
        source.insert_before(start, source.generated(start, scope))
        return [f"__cuda_turns.count({site_of(source, loop.header[0])})"]

    @cached_property
    def _widths(self) -> set[str]:
        """The built-in sizes, and the variables that are made from them."""
        source, widths = self.source, set(_WIDTHS)
        if (
            not source.find(_WIDTHS, self.tokens)
            or source.find({"goto"}, self.tokens)
            or f"struct {_COUNTER}" not in source.text
        ):
            return set()
        for at in source.find({"="}, self.tokens):
            rest = source.outermost(at, self.tokens.stop)
            end = next((each for each in rest if source.words[each] in (",", ";", ")")), at)
            if source.find(widths, range(at, end)) and "threadIdx" not in source.words[at:end]:
                widths.add(source.words[at - 1])
        return widths

    def _strides(self, loop: Statement) -> bool:
        source, words = self.source, self.source.words
        if loop.kind == "do" or is_range_for(source, loop):
            return False
        if loop.kind == "while":
            condition, steps = loop.header, [part.tokens for part in loop.parts[0].parts[-2:]]
        else:
            _, condition, *steps = clauses(source, loop)
        tested = set(words[condition.start : condition.stop])
        inside = words[loop.tokens.start : loop.tokens.stop]
        has_outer_label = "case" in inside and "switch" not in inside
        return (
            not has_outer_label
            and not any(map(_WAITS.fullmatch, inside))
            and any(
                not tested.isdisjoint(changed_names(source, step))
                and source.find(self._widths, step)
                for step in steps
            )
        )


def _is_annotated(source: Source, loop: int) -> bool:
    """Whether a pragma or an attribute needs the loop right behind it."""
    between = source.text[source.end(loop - 1) : source.starts[loop]]
    return "pragma" in between or source.words[loop - 1] == "]"
