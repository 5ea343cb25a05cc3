"""Makes a block's threads take turns in grid-stride loops; see cuda4cpu/strides.h."""

import re

from .effects import changed_names
from .loops import call_between_turns, clauses, has_condition, site_of
from .routines import Routine
from .source import Source
from .statements import Statement

# The header has this only in optimized builds.
_COUNTER = "StrideTurns"
_WIDTHS = frozenset(("gridDim", "blockDim", "num_threads", "this_grid", "this_thread_block"))
# A loop with one of these takes turns anyway.
_WAITS = re.compile(r"__syncthreads\w*|__syncwarp|__\w+_sync|sync")


def take_turns_in_strides(source: Source, routines: list[Routine], polled: set[int]) -> None:
    """`polled` has the first token of each loop that yields already."""
    if f"struct {_COUNTER}" not in source.text:
        return
    for routine in routines:
        if routine.words.isdisjoint(_WIDTHS) or "goto" in routine.words:
            continue
        widths = _names_of_widths(routine)
        for loop in routine.tree.walk():
            start = loop.tokens.start
            if (
                start in polled
                or not _strides(source, loop, widths)
                or _is_annotated(source, start)
            ):
                continue
            # A switch gives the counter a scope, and needs nothing after the loop.
            scope = f"switch (::cuda4cpu::detail::{_COUNTER} __cuda_turns; 0) default:"
            source.insert_before(start, source.generated(start, scope))
            at = loop.header[0]
            call = source.generated(at, f"__cuda_turns.count({site_of(source, at)})")
            call_between_turns(source, loop, call)


def _names_of_widths(routine: Routine) -> set[str]:
    """The built-in sizes, and the variables that are made from them."""
    source, widths = routine.source, set(_WIDTHS)
    for at in source.find({"="}, routine.body):
        rest = source.outermost(at, routine.body.stop)
        end = next((each for each in rest if source.words[each] in (",", ";", ")")), at)
        if source.find(widths, range(at, end)) and "threadIdx" not in source.words[at:end]:
            widths.add(source.words[at - 1])
    return widths


def _strides(source: Source, loop: Statement, widths: set[str]) -> bool:
    if loop.kind == "do" or not has_condition(source, loop):
        return False
    words = source.words
    if loop.kind == "while":
        condition, steps = loop.header, [part.tokens for part in loop.parts[0].parts[-2:]]
    else:
        _, condition, *steps = clauses(source, loop)
    tested = set(words[condition.start : condition.stop])
    return any(
        not tested.isdisjoint(changed_names(source, step)) and source.find(widths, step)
        for step in steps
    ) and not any(map(_WAITS.fullmatch, words[loop.tokens.start : loop.tokens.stop]))


def _is_annotated(source: Source, loop: int) -> bool:
    """Whether a pragma or an attribute needs the loop right behind it."""
    between = source.text[source.end(loop - 1) : source.starts[loop]]
    return "pragma" in between or source.words[loop - 1] == "]"
