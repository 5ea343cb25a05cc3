"""Sorts the lines of a log into reports, which may be interleaved, and everything else."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ..symbolizer import Address
from . import faults, runtime, sanitizers, valgrind
from .calls import Call, parse_call
from .draft import Draft, State
from .lines import Line, parse_line

# The limits that keep memory constant whatever the log holds.
_MAX_OPEN_REPORTS = 64
_MAX_PROCESSES = 1024
_PATIENCE = 200  # lines that a report waits for its next before it counts as cut short

# Every line that matters outside a report has one of these; no other is taken apart.
# A progress bar is full of `=` and `#`, so those count only as in a report. The search is
# much faster if each choice begins with a literal.
_CLUE = re.compile(
    r"=(?<=\d=)=|\*(?<=\d\*)\*|#\d|cuda4cpu|Sanitizer|runtime error|leak of |Assertion"
    r"|=(?<!==)={17}(?:={47})?(?!=)"
)
_LINE = re.compile(r"[^\r\n]*+(?:\r*+\n|\r++)")
# Lines that only announce a report.
_HERALD = re.compile(
    r"(?<!=)(?:={65}|={18})$|[A-Z][A-Za-z]{1,20}Sanitizer:DEADLYSIGNAL$"
    r"|ERROR: LeakSanitizer: detected memory leaks$|^ Thread \d+(?: \S+)?:$"
)
_OPENERS = [*runtime.OPENERS.all, *faults.OPENERS.all, *sanitizers.OPENERS.all]


class Sink(Protocol):
    """Where the parts of a log go."""

    def report(self, draft: Draft) -> None:
        """A report, whole or cut short."""

    def stray_call(self, raw: str, address: Address) -> None:
        """A frame that is part of no known report, such as one whose beginning was cut off."""

    def text(self, raw: str) -> None:
        """Anything else, exactly as it came."""


@dataclass(eq=False)
class _Open:
    draft: Draft
    stream: str
    first_line: str
    lead: str  # what came before its first words, which may be a prefix that we do not know
    last_seen: int
    # Whether its lines keep one prefix, once that is known. One that changes is no stream.
    steady: bool | None = None
    tangled: bool = False  # with another process's report

    def may_take(self, line: Line) -> bool:
        draft = self.draft
        if draft.state is State.AWAITS_THREAD:
            return False
        if not (draft.pid in (line.pid, 0) if line.pid else draft.tool != valgrind.TOOL):
            return False
        if self.steady is None:
            return line.stream == self.stream or bool(line.text)
        return line.stream == self.stream or not self.steady

    def is_named_by(self, line: Line, first_pc: int | None) -> bool:
        """Tells apart the lines of processes that report at the same time."""
        draft = self.draft
        if first_pc is not None and draft.pc is not None and not draft.sections[0].calls:
            return abs(first_pc - draft.pc) <= 1
        return draft.address is not None and f"{draft.address:x} " in line.text


class Reader:
    """Takes lines, and hands on each whole report and each line that belongs to none."""

    def __init__(self, sink: Sink) -> None:
        self._sink = sink
        self._open: list[_Open] = []  # the one that took a line last comes first
        self._heralds: list[tuple[str, str]] = []  # each whole, and what preceded it on its line
        self._programs: dict[int, str] = {}  # by process, from Valgrind's banner
        self._count = 0

    def feed_lines(self, text: str) -> None:
        """Takes whole lines. Those up to the next clue are passed on in one piece."""
        at = 0
        while at < len(text):
            if not (self._open or self._heralds):
                clue = _CLUE.search(text, at)
                end = clue.start() if clue else len(text)
                end = max(at, *(text.rfind(ending, at, end) + 1 for ending in "\r\n"))
                self._sink.text(text[at:end])
                at = end
            if line := _LINE.match(text, at):
                self.feed(line[0])
                at = line.end()

    def feed(self, raw: str) -> None:
        """Takes one line, with its ending."""
        if not (self._open or self._heralds or _CLUE.search(raw)):
            self._sink.text(raw)
            return
        self._count += 1
        line = parse_line(raw)
        if not (self._begin(line) or self._continue(line) or self._hold(line)):
            self._pass(line)
        oldest = self._count - _PATIENCE
        self._close(lambda each: each.draft.state is State.FINISHED or each.last_seen < oldest)

    def pass_unread(self, raw: str) -> None:
        """Takes text that is to be copied whatever it says."""
        self._pass(Line(raw, "", "", 0, ""))

    def pause(self) -> None:
        """No input has come for a while: hands on what may be whole."""
        self._close(lambda each: each.draft.state is State.SUFFICIENT)

    def finish(self, rest: str) -> None:
        """The log has ended, with this after its last newline."""
        # It may have been cut inside a line number.
        unsure = bool(re.search(r":\d+$", rest))
        if rest and not unsure:
            self.feed(rest)
        self._close(lambda _: True)
        self.pass_unread(rest if unsure else "")

    def _begin(self, line: Line) -> bool:
        openers = (*_OPENERS, *valgrind.OPENERS.all) if line.pid else _OPENERS
        for pattern, opener in openers if line.pid or _CLUE.search(line.text) else ():
            if (match := pattern.search(line.text)) and (draft := opener(match)):
                break
        else:
            return False
        draft.pid = draft.pid or line.pid
        draft.program = self._programs.get(draft.pid, "")
        self._take_announcement(draft, line.stream)
        self._close(lambda each: each.stream == line.stream and _ends(each.draft, draft))
        lead = line.lead + line.text[: match.start()] + match.groupdict().get("lead", "")
        for text in dict.fromkeys([*(text for _, text in self._heralds), lead]):
            if text.strip():  # perhaps the program's own output, which had no newline
                self._sink.text(f"{text}\n")
        self._heralds.clear()
        self._open.insert(0, _Open(draft, line.stream, line.raw, lead.rstrip(), self._count))
        self._close(lambda each: each in self._open[_MAX_OPEN_REPORTS:])
        return True

    def _take_announcement(self, draft: Draft, stream: str) -> None:
        """Under UBSan our line comes first, and has begun a draft without a kind."""
        earlier = [each for each in self._open if not each.draft.kind and draft.kind]
        for each in sorted(earlier, key=lambda each: each.stream != stream)[:1]:
            if each.draft.tool == draft.tool:
                draft.adopt_context(each.draft)
                self._open.remove(each)

    def _continue(self, line: Line) -> bool:
        awaiting = [
            each.draft
            for each in self._open
            if each.draft.state is State.AWAITS_THREAD and each.draft.pid == line.pid
        ]
        if sum(runtime.CONTEXT.apply(draft, line.text) for draft in awaiting):
            return True
        numbered = parse_call(line.text)
        first_pc = numbered[1].pc if numbered and numbered[0] == 0 else None
        candidates = [each for each in self._open if each.may_take(line)]
        candidates = [each for each in candidates if each.stream == line.stream] or candidates
        if len(candidates) > 1:
            candidates.sort(key=lambda each: not each.is_named_by(line, first_pc))
        for each in candidates:
            if _extend(each.draft, "" if line.text == each.lead else line.text, numbered):
                self._bring_to_front(each, line)
                return True
        return False

    def _bring_to_front(self, report: _Open, line: Line) -> None:
        report.last_seen = self._count
        if report.steady is None:
            report.steady = report.stream == line.stream
        position = self._open.index(report)
        for other in self._open[:position]:
            tools = {other.draft.tool, report.draft.tool}
            if other.stream == report.stream and valgrind.TOOL not in tools:
                other.tangled = report.tangled = True
        self._open.insert(0, self._open.pop(position))

    def _hold(self, line: Line) -> bool:
        herald = _HERALD.search(line.text)
        if herald is None and (line.text or not self._heralds):
            return False
        if len(self._heralds) > 3:
            self._release_heralds()
        self._heralds.append((line.raw, line.lead + line.text[: herald.start() if herald else 0]))
        return True

    def _pass(self, line: Line) -> None:
        self._close(
            lambda each: each.draft.state is State.SUFFICIENT and each.stream == line.stream
        )
        self._release_heralds()
        if line.pid and (command := valgrind.COMMAND.match(line.text)):
            if len(self._programs) >= _MAX_PROCESSES:
                del self._programs[next(iter(self._programs))]
            self._programs[line.pid] = re.sub(r"\\(.)", r"\1", command[1])
        numbered = parse_call(line.text)
        if numbered and numbered[1].address and not numbered[1].frame.line:
            self._sink.stray_call(line.raw, numbered[1].address)
        else:
            self._sink.text(line.raw)

    def _release_heralds(self) -> None:
        for raw, _ in self._heralds:
            self._sink.text(raw)
        self._heralds.clear()

    def _close(self, is_over: Callable[[_Open], bool]) -> None:
        for each in [each for each in reversed(self._open) if is_over(each)]:
            self._open.remove(each)
            if each.tangled:
                _untangle(each.draft)
            if each.draft.kind:
                self._sink.report(each.draft)
            else:
                self._sink.text(each.first_line)


def _ends(earlier: Draft, later: Draft) -> bool:
    """Whether the start of one report shows that an earlier one is over."""
    if earlier.state is State.AWAITS_THREAD:
        return earlier.pid == later.pid and later.tool != valgrind.TOOL
    return earlier.state is State.SUFFICIENT or earlier.pid in (later.pid, 0)


def _extend(draft: Draft, text: str, numbered: tuple[int, Call] | None) -> bool:
    if numbered and draft.tool != valgrind.TOOL:
        if numbered[0] == 0 and draft.sections[-1].calls:
            draft.start("related")
        draft.add(numbered[1])
        return True
    if draft.rules.apply(draft, text):
        return True
    # An empty line may be the tool's own. UBSan has one after its stack.
    return not text and (draft.state is State.UNFINISHED or bool(draft.sections[0].calls))


def _untangle(draft: Draft) -> None:
    """Keeps only what names its report. Nothing says whose an allocation's stack is."""
    del draft.sections[1:]
    calls = draft.sections[0].calls
    if calls and (draft.pc is None or abs(calls[0].pc - draft.pc) > 1):
        calls.clear()
    draft.note(
        "another process reported at the same time, so stacks that may be either's are left out; "
        "the sanitizers' option log_path gives each a file of its own"
    )
