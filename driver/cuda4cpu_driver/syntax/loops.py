"""Polls in the device loops that may wait for another thread; see cuda4cpu/progress.h."""

from bisect import bisect_left
from collections.abc import Iterator

from .declarations import Declaration
from .effects import Effects, changed_names
from .routines import Routine
from .source import Source
from .statements import LOOPS, Statement
from .watches import Watches
from .words import word_set

_EXITS = word_set("break return goto")


def poll_in_loops(
    source: Source, declarations: list[Declaration], routines: list[Routine]
) -> set[int]:
    """Gives the first token of each loop that it has polled."""
    looping = [routine for routine in routines if routine.words & (LOOPS | {"goto"})]
    if not looping:
        return set()
    watches = Watches(source, declarations, routines)
    effects = Effects(source, routines)
    return {start for routine in looping for start in _Loops(routine, watches, effects).poll()}


def clauses(source: Source, loop: Statement) -> list[range]:
    """The start, the condition and the step of a `for`."""
    ends, at = [loop.header[0]], loop.header[1]
    while at < loop.header[-1]:
        ends += [at] * (source.words[at] == ";")
        at = source.skip(at)
    return [range(a + 1, b) for a, b in zip(ends, [*ends[1:], loop.header[-1]], strict=True)]


def has_condition(source: Source, statement: Statement) -> bool:
    """Whether this is a well-formed loop other than a range `for`."""
    if statement.kind not in LOOPS or len(statement.header) < 3:
        return False
    return statement.kind != "for" or len(clauses(source, statement)) == 3


def site_of(source: Source, at: int) -> str:
    return f"{{__builtin_FILE(), {source.lines[at].number}, 0}}"


def call_between_turns(source: Source, loop: Statement, call: str) -> None:
    """Not before the first, so that a loop which is over at once costs nothing."""
    opener, closer = loop.header[0], loop.header[-1]
    if loop.kind == "do":
        source.insert_after(opener, f"{call},")
    elif loop.kind == "for":
        source.insert_before(closer, "," * bool(clauses(source, loop)[2]) + call)
    else:  # the condition may be a declaration, which takes no comma
        source.replace(loop.tokens.start, "for")
        source.insert_after(opener, ";")
        source.insert_before(closer, f";{call}")


class _Loops:
    def __init__(self, routine: Routine, watches: Watches, effects: Effects) -> None:
        self.source = routine.source
        self.routine, self.watches, self.effects = routine, watches.of(routine), effects
        self.may_watch_unseen = watches.may_be_unseen(routine)

    def poll(self) -> Iterator[int]:
        source = self.source
        for statement in self.routine.tree.walk():
            if source.words[statement.tokens.start] == "goto":
                self._poll_before_jump(statement.tokens)
            elif has_condition(source, statement) and self._may_wait(statement):
                call = self._call(statement.header[0], statement.tokens)
                call_between_turns(source, statement, call)
                yield statement.tokens.start

    def _is_watching(self, tokens: range) -> bool:
        return bisect_left(self.watches, tokens.start) < bisect_left(self.watches, tokens.stop)

    def _may_wait(self, loop: Statement) -> bool:
        source = self.source
        if loop.kind != "for" and source.spell(loop.header[1:-1]) in ("0", "false"):
            return False
        if self.may_watch_unseen or self._is_watching(loop.tokens):
            return loop.kind != "for" or not self._is_counted(loop)
        # A loop that does nothing itself can only be waiting, through whatever types and functions.
        return not changed_names(source, loop.tokens) and self.effects.calls_are_harmless(
            loop.parts[0].tokens
        )

    def _is_counted(self, loop: Statement) -> bool:
        source, words = self.source, self.source.words
        _, condition, step = clauses(source, loop)
        body = loop.parts[0].tokens
        tested = set(words[condition.start : condition.stop])
        return (
            not self._is_watching(range(condition.start, step.stop))
            and not source.find(_EXITS, body)
            and tested.isdisjoint(("&&", "||", "and", "or", *changed_names(source, body)))
            and not tested.isdisjoint(changed_names(source, step))
        )

    def _call(self, at: int, loop: range) -> str:
        kind = "only_reads" if self.effects.only_reads(self.routine, loop) else "stores"
        site = site_of(self.source, at)
        return self.source.generated(
            at, f"::cuda4cpu::detail::poll<::cuda4cpu::Loop::{kind}>({site})"
        )

    def _poll_before_jump(self, jump: range) -> None:
        source, words = self.source, self.source.words
        earlier = range(self.routine.body.start, jump.start)
        for at in source.find({words[jump.start + 1]}, earlier):
            if words[at + 1] == ":" and self._is_watching(loop := range(at, jump.stop)):
                source.insert_before(jump.start, f"{{{self._call(jump.start, loop)};")
                source.insert_after(jump[-1], "}")
                return
