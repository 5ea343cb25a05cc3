"""Makes every loop of device code let other threads run; see cuda4cpu/progress.h.

A loop that watches memory or a clock is polled at each turn. Any other that is not surely counted
gets a tick, which costs next to nothing and only acts once the loop has gone on for long.
"""

from bisect import bisect_left
from collections.abc import Callable

from ..facts.program import Event, Kind
from ..syntax.source import Source
from ..syntax.statements import Statement
from ..syntax.words import ASM, word_set
from .code import Code, heights
from .effects import Effects
from .loops import (
    Region,
    call_between_turns,
    changed_names,
    control_of,
    find_regions,
    is_counted,
    is_range_for,
    site_of,
)
from .strides import Strides

_EXITS = word_set("break return goto")


def poll_in_loops(code: Code, source: Source) -> None:
    polls = _Polls(code, source)
    for region in find_regions(code):
        strides = Strides(source, region)
        for loop in region.loops:
            calls = polls.for_loop(loop, region)
            if not polls.is_waiting(loop, region):
                calls += strides.take_turns(loop)
            if calls:
                call_between_turns(source, loop, calls)
        for jump in source.find({"goto"}, region.tokens):
            polls.add_before_jump(jump, region)
    polls.add_to_recursions()


class _Marks:
    """The tokens at which the live functions have an event of some sort."""

    def __init__(self, code: Code, counts: Callable[[Event], bool]) -> None:
        self._code, self._counts = code, counts
        self._tokens: list[int] | None = None

    def any_in(self, tokens: range) -> bool:
        if self._tokens is None:
            self._tokens = self._find()
        return bisect_left(self._tokens, tokens.start) < bisect_left(self._tokens, tokens.stop)

    def _find(self) -> list[int]:
        code, words = self._code, self._code.source.words
        events = (each for name in code.written for each in code.program.function(name).events)
        places = {each.place for each in events if self._counts(each)}
        found = {at for place in places for at in code.places.at(*place)}
        # The code for an asm statement is on its line, but at no column of its own.
        lines = {place[:2] for place in places}
        found.update(at for line in lines for at in code.places.on_line(*line) if words[at] in ASM)
        return sorted(found)


class _Polls:
    def __init__(self, code: Code, source: Source) -> None:
        self.code, self.source = code, source
        self.effects = Effects(code)
        self.watches = _Marks(code, self.effects.watches)
        self.own_calls = _Marks(code, lambda e: e.kind == Kind.CALL and bool(code.home(e.symbol)))
        self.changes = _Marks(code, self.effects.changes)

    def is_waiting(self, loop: Statement, region: Region) -> bool:
        source = self.source
        if is_range_for(source, loop):
            return self.watches.any_in(loop.header)
        if not changed_names(source, loop.tokens) and not self.changes.any_in(loop.tokens):
            return True  # a loop that does nothing itself can only be waiting
        return self.watches.any_in(loop.tokens) and (
            not is_counted(source, loop, region.escaped)
            or any(map(self.watches.any_in, control_of(source, loop)[:2]))
            or bool(source.find(_EXITS, loop.tokens))
        )

    def for_loop(self, loop: Statement, region: Region) -> list[str]:
        source = self.source
        if self.is_waiting(loop, region):
            return [self._poll(loop.header[0], loop.tokens)]
        is_bounded = is_counted(source, loop, region.escaped)
        if is_range_for(source, loop) or (
            is_bounded and not self.own_calls.any_in(control_of(source, loop)[1])
        ):
            return []
        return [self._tick(loop.header[0])]

    def add_before_jump(self, jump: int, region: Region) -> None:
        source, words = self.source, self.source.words
        for at in source.find({words[jump + 1]}, range(region.tokens.start, jump)):
            if words[at + 1] == ":" and words[jump + 2] == ";":
                loop = range(at, jump + 3)
                call = self._poll(jump, loop) if self.watches.any_in(loop) else self._tick(jump)
                source.wrap(range(jump, jump + 3), f"{{{source.generated(jump, call)};", "}")
                return

    def add_to_recursions(self) -> None:
        """An optimizer may make a loop of one."""
        code, watchers = self.code, self.effects.watchers
        bodies = set()
        for symbol in _leading_to_cycles(code, watchers) & set(code.written):
            if symbol not in code.kernels and symbol in _callees(code, symbol):
                bodies.add(code.body_around((code.home(symbol) or 0) + 1))
        for body in filter(None, bodies):
            call = self._poll(body[0], body)
            self.source.insert_after(body[0], self.source.generated(body[0], f"{call};"))

    def _tick(self, at: int) -> str:
        return f"::cuda4cpu::detail::tick({site_of(self.source, at)})"

    def _poll(self, at: int, loop: range) -> str:
        kind = "stores" if self.changes.any_in(loop) else "only_reads"
        return f"::cuda4cpu::detail::poll<::cuda4cpu::Loop::{kind}>({site_of(self.source, at)})"


def _callees(code: Code, symbol: str) -> set[str]:
    return set(code.program.reach(each.symbol for each in code.program.events(symbol, Kind.CALL)))


def _leading_to_cycles(code: Code, symbols: set[str]) -> set[str]:
    calls = {
        symbol: {each.symbol for each in code.program.events(symbol, Kind.CALL)} & symbols
        for symbol in symbols
    }
    return symbols - heights(calls).keys()
