"""Keeps a warp's lanes in step where old code counts on it; see cuda4cpu/progress.h.

The lanes meet before a statement that uses volatile memory, between its loads and its store, and
after the store. They also meet again after each branch, loop or call that holds such a store or a
warp function without a mask, which is where a GPU's lanes reconverge.
"""

from collections import Counter

from .routines import Routine, callers_of
from .source import Source
from .statements import LOOPS, Statement, is_assignment
from .words import word_set

_MASKLESS = word_set("__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all")
_JUMPS = word_set("return break continue goto throw")
_MAX_HEIGHT = 100


def keep_lanes_in_step(source: Source, routines: list[Routine]) -> None:
    stepping = callers_of(routines, set(_MASKLESS), lambda routine: bool(_stores(routine)))
    involved = [r for r in routines if r.volatile_uses or not r.words.isdisjoint(stepping)]
    heights = _heights(involved)
    for routine in involved:
        _Meetings(routine, stepping, heights[routine.name]).add(routine.tree, False, False)


def _heights(routines: list[Routine]) -> dict[str, int]:
    """Puts each name above those that its routines call. Height 0 is for the warp functions."""
    calls: dict[str, set[str]] = {routine.name: set() for routine in routines}
    for routine in routines:
        calls[routine.name] |= (routine.words & calls.keys()) - {routine.name}
    heights: dict[str, int] = {}
    for height in range(1, _MAX_HEIGHT):
        ready = [name for name in calls.keys() - heights.keys() if calls[name] <= heights.keys()]
        heights |= dict.fromkeys(ready, height)
    return dict.fromkeys(calls, _MAX_HEIGHT) | heights


def _stores(routine: Routine) -> dict[int, int]:
    """The last operator that stores to volatile memory in each statement, by its first token."""
    source, uses = routine.source, set(routine.volatile_uses)
    stores = {}
    for statement in routine.tree.walk() if uses else ():
        if statement.kind or uses.isdisjoint(statement.tokens):
            continue
        target = statement.tokens.start
        for at in source.outermost(statement.tokens.start, statement.tokens.stop):
            assigns = is_assignment(source, at)
            if assigns and not uses.isdisjoint(range(target, at)):
                stores[statement.tokens.start] = at
            elif source.words[at] in ("++", "--"):
                stores.setdefault(statement.tokens.start, at)
            if assigns or source.words[at] == ",":
                target = at + 1
    return stores


def _continues(statement: Statement, source: Source) -> list[int]:
    """The `continue` statements of the loop that has this statement in its body."""
    if not statement.kind:
        return source.find({"continue"}, statement.tokens[:1])
    parts = [] if statement.kind in LOOPS else statement.parts
    return [at for part in parts for at in _continues(part, source)]


class _Meetings:
    def __init__(self, routine: Routine, stepping: set[str], height: int) -> None:
        self.source = source = routine.source
        self.height = height
        self.uses = set(routine.volatile_uses)
        self.stores = _stores(routine)
        self.calls = set(source.find(stepping - _MASKLESS, routine.body))
        self.steps = {*self.stores, *self.calls, *source.find(_MASKLESS, routine.body)}
        self.sites: Counter[int] = Counter()

    def add(self, statement: Statement, have_met: bool, needs_braces: bool) -> bool:
        """Adds a statement's meetings, and says whether it ends in one."""
        source, tokens = self.source, statement.tokens
        has_uses, has_steps = not self.uses.isdisjoint(tokens), not self.steps.isdisjoint(tokens)
        if not has_uses and not has_steps:
            return False
        if statement.kind == "{":
            return self._add_in_block(statement, have_met)

        before = has_uses and not have_met
        is_step = tokens.start in self.stores or not self.calls.isdisjoint(tokens)
        after = has_steps if statement.kind else is_step
        after &= source.words[tokens.start] not in _JUMPS
        braces = needs_braces and (before or after)
        if before or braces:
            source.insert_before(tokens.start, "{" * braces + self._meet(tokens.start) * before)
        if tokens.start in self.stores:
            self._split(self.stores[tokens.start], tokens[-1])
        continues = _continues(statement.parts[0], source) if statement.kind in LOOPS else []
        if continues and has_steps:
            self._add_in_loop(statement.parts[0], continues)
        # A lambda runs at some other time. The rest need no more meetings if they only read.
        elif has_steps or not statement.kind:
            for part in statement.parts:
                self.add(part, False, True)
        if after or braces:
            # On a branch's own last line, it would show a debugger a line that the lane skipped.
            shown_at = tokens.stop if statement.kind and tokens.stop < source.count else tokens[-1]
            meeting = self._meet(tokens[-1], shown_at) if after else ""
            source.insert_after(tokens[-1], meeting + "}" * braces)
        return after

    def _add_in_block(self, block: Statement, have_met: bool) -> bool:
        end = block.tokens.start + 1
        for part in block.parts:
            has_label = part.tokens.start != end
            have_met = self.add(part, have_met and not has_label, False)
            end = part.tokens.stop
        return have_met

    def _add_in_loop(self, body: Statement, continues: list[int]) -> None:
        """Makes the lanes that cut a turn short wait at its end."""
        source, last = self.source, body.tokens[-1]
        source.insert_before(body.tokens.start, "{")
        self.add(body, False, False)
        meeting = self._meet(last)
        source.insert_after(last, f"{meeting}}}")
        for at in continues:
            source.insert_before(at, f"switch ({meeting.removesuffix(';')}, 0) default:")

    def _split(self, operator: int, semicolon: int) -> None:
        source = self.source
        value = source.split_at_commas(operator + 1, semicolon)[0]
        loads = not self.uses.isdisjoint(value) or source.find({"(", "["}, value)
        outermost = [source.words[at] for at in source.outermost(value.start, value.stop)]
        is_whole = outermost.count("?") == outermost.count(":") and outermost[:1] != ["{"]
        if is_assignment(source, operator) and loads and is_whole:
            source.insert_after(operator, " ::cuda4cpu::detail::meet_with(")
            source.insert_before(value.stop, f", {self._site(operator)})")

    def _meet(self, at: int, shown_at: int = 0) -> str:
        return self.source.generated(shown_at or at, f"::cuda4cpu::detail::meet({self._site(at)});")

    def _site(self, at: int) -> str:
        line = self.source.lines[at].number
        self.sites[line] += 1
        return f"{{__builtin_FILE(), {line}, {self.height << 16 | self.sites[line] & 0xFFFF}}}"
