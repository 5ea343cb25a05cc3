"""Keeps a warp's lanes in step where old code counts on it; see cuda4cpu/progress.h.

The lanes meet before a statement that uses volatile memory, between its loads and its store, and
after the store. They also meet again after each branch, loop or call that holds such a store or a
warp function without a mask, which is where a GPU's lanes reconverge.
"""

from collections import Counter, defaultdict

from ..facts.program import Event, Kind
from ..syntax.expressions import postfix_start
from ..syntax.source import Source
from ..syntax.statements import LOOPS, Statement, is_assignment, parse_statement
from ..syntax.words import ASM, word_set
from .code import Code, Origin, heights
from .effects import PROBE, own_name

_MASKLESS = word_set("__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all")
_JUMPS = word_set("return break continue goto throw")
_MAX_HEIGHT = 100


class _Body:
    """The tokens of one function or lambda at which lanes must be in step, in any instance."""

    def __init__(self) -> None:
        self.uses: set[int] = set()  # of volatile memory
        self.stores: set[int] = set()
        self.warp_functions: set[int] = set()
        self.calls: set[int] = set()  # of functions that lead to a store or a warp function
        self.callees: set[_Body] = set()


def keep_lanes_in_step(code: Code, source: Source) -> None:
    finder = _Finder(code)
    height = heights({body: body.callees - {body} for body in finder.bodies.values()})
    for tokens, body in finder.bodies.items():
        if tokens:
            tree = parse_statement(source, tokens.start, tokens.stop)
            meetings = _Meetings(
                source, body, tree, min(height.get(body, _MAX_HEIGHT), _MAX_HEIGHT)
            )
            meetings.add(tree, False, False)


class _Finder:
    def __init__(self, code: Code) -> None:
        self.code = code
        self.bodies: dict[range | None, _Body] = defaultdict(_Body)
        self.maskless = {s for s in code.live if own_name(code, s, Origin.TOOLKIT) in _MASKLESS}
        storing = [
            symbol
            for symbol in code.written
            if any(map(self._stores, code.program.function(symbol).events))
        ]
        self.stepping = code.callers_of([*storing, *self.maskless])
        for symbol in code.written:
            for event in code.program.function(symbol).events:
                if self._uses_volatile(event) or (
                    event.kind == Kind.CALL and event.symbol in self.stepping
                ):
                    self._note(event)

    def _in_library(self, call: Event, *kinds: Kind) -> bool:
        """Whether this calls something like the assignment operator of a volatile __half."""
        code = self.code
        return (
            call.kind == Kind.CALL
            and not code.home(call.symbol)
            and any(code.program.events(call.symbol, *kinds))
        )

    def _stores(self, event: Event) -> bool:
        return event.kind == Kind.VOLATILE_STORE or self._in_library(event, Kind.VOLATILE_STORE)

    def _uses_volatile(self, event: Event) -> bool:
        kinds = (Kind.VOLATILE_LOAD, Kind.VOLATILE_STORE)
        return (event.kind in kinds and event.symbol != PROBE) or self._in_library(event, *kinds)

    def _note(self, event: Event) -> None:
        code = self.code
        if any(code.source.words[at] in ASM for at in code.places.on_line(*event.place[:2])):
            return
        for at in code.tokens(event):
            body = self.bodies[code.body_around(at)]
            if self._uses_volatile(event):
                body.uses.add(at)
                body.stores.update([at] * self._stores(event))
            elif event.symbol in self.maskless:
                body.warp_functions.add(at)
            else:
                body.calls.add(at)
                if home := code.home(event.symbol):
                    is_brace = code.source.words[home] == "{"
                    body.callees.add(self.bodies[code.body_around(home + is_brace)])


def _stores(source: Source, body: _Body, tree: Statement) -> dict[int, list[int]]:
    """The assignments in each statement that stores to volatile memory, by its first token."""
    return {
        statement.tokens.start: [
            at
            for at in statement.tokens
            # clang puts the call of an operator at its left operand.
            if is_assignment(source, at)
            and not body.stores.isdisjoint((at, at - 1, postfix_start(source, at)))
        ]
        for statement in (tree.walk() if body.stores else ())
        if not statement.kind and not body.stores.isdisjoint(statement.tokens)
    }


def _continues(statement: Statement, source: Source) -> list[int]:
    """The `continue` statements of the loop that has this statement in its body."""
    if not statement.kind:
        return source.find({"continue"}, statement.tokens[:1])
    parts = [] if statement.kind in LOOPS else statement.parts
    return [at for part in parts for at in _continues(part, source)]


class _Meetings:
    def __init__(self, source: Source, body: _Body, tree: Statement, height: int) -> None:
        self.source, self.height = source, height
        self.uses, self.calls = body.uses, body.calls
        self.stores = _stores(source, body, tree)
        self.steps = {*self.stores, *self.calls, *body.warp_functions}
        self._comma = 0  # the last one that has been given a meeting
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
        self._split(self.stores.get(tokens.start, []), tokens)
        continues = _continues(statement.parts[0], source) if statement.kind in LOOPS else []
        if continues and has_steps:
            self._add_in_loop(statement.parts[0], continues)
        elif has_steps:  # else its parts only read, and need no more meetings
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

    def _split(self, operators: list[int], statement: range) -> None:
        """Adds the meetings within a statement."""
        source, words = self.source, self.source.words
        outermost = list(source.outermost(statement.start, statement.stop)) if operators else []
        # Otherwise its commas may be those of a declaration.
        is_expression = next((at for at in outermost if is_assignment(source, at)), 0) in operators
        for operator in operators:
            ends = source.outermost(operator + 1, statement.stop)
            end = next((at for at in ends if words[at] in (",", ";", ")", "]", "}")), operator + 1)
            value = range(operator + 1, end)
            loads = not self.uses.isdisjoint(value) or source.find({"(", "["}, value)
            parts = [words[at] for at in source.outermost(value.start, value.stop)]
            is_whole = parts.count("?") == parts.count(":") and parts[:1] != ["{"]
            if loads and is_whole and not any(at in value for at in operators):
                source.insert_after(operator, " ::cuda4cpu::detail::meet_with(")
                source.insert_before(end, f", {self._site(operator)})")
            if words[end] == "," and is_expression and end in outermost and end != self._comma:
                self._comma = end
                source.insert_after(end, f"{self._meet(end).removesuffix(';')},")

    def _meet(self, at: int, shown_at: int = 0) -> str:
        return self.source.generated(shown_at or at, f"::cuda4cpu::detail::meet({self._site(at)});")

    def _site(self, at: int) -> str:
        line = self.source.lines[at].number
        self.sites[line] += 1
        return f"{{__builtin_FILE(), {line}, {self.height << 16 | self.sites[line] & 0xFFFF}}}"
