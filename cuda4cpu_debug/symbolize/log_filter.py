"""Copies a log, with each report in it replaced by its finding."""

import os
import re
import select
from collections.abc import Callable, Hashable

from ..findings import Finding, Location, Origin, Report
from ..findings.terminal import Terminal, describe_frame
from .explain import explain
from .logs.draft import Draft
from .logs.reader import Reader
from .symbolizer import Address, Symbolizer

_CHUNK = 1 << 16  # also the length past which a line is copied unread
_PAUSE_SECONDS = 1.0
_MAX_FINDINGS = 10_000
# By how they begin.
_UNREADABLE = {
    rb"\xff\xfe.\0.\0|\xfe\xff\0.\0.": "in UTF-16; save it as UTF-8",  # as PowerShell redirects
    rb"\x1f\x8b\x08": "compressed with gzip; pipe it through zcat",
    rb"BZh[1-9]1AY&SY": "compressed with bzip2; pipe it through bzcat",
    rb"\xfd7zXZ\0": "compressed with xz; pipe it through xzcat",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd; pipe it through zstdcat",
    rb"PK\x03\x04": "a zip archive; pipe it through unzip -p",
}
_VALUES = re.compile(r"-?(?:0x[0-9a-f]+|\d+)")


class LogFilter:
    """A finding is written when it is first seen; `finish` writes the counts of its repeats."""

    def __init__(
        self, symbolizer: Symbolizer, terminal: Terminal, write: Callable[[bytes], None]
    ) -> None:
        self._symbolizer = symbolizer
        self._terminal = terminal
        self._write = write
        self._pending: list[str] = []
        self._at_line_start = True
        self._findings: dict[Hashable, Finding] = {}
        self._unchecked: dict[str, None] = {}

    def read(self, descriptor: int) -> None:
        """Filters one log to its end, writing as it reads."""
        reader = Reader(self)
        rest, is_first = b"", True
        try:
            while True:
                if not select.select([descriptor], [], [], _PAUSE_SECONDS)[0]:
                    reader.pause()
                    self._flush()
                    select.select([descriptor], [], [])
                chunk = os.read(descriptor, _CHUNK)
                if not chunk:
                    break
                if is_first:
                    _refuse_unreadable(chunk)
                is_first = False
                data = rest + chunk
                # A carriage return at the very end may be the first half of a line ending.
                end = max(data.rfind(b"\n"), data.rstrip(b"\r").rfind(b"\r")) + 1
                reader.feed_lines(os.fsdecode(data[:end]))
                rest = data[end:]
                if len(rest) > _CHUNK:
                    reader.pass_unread(os.fsdecode(rest))
                    rest = b""
                self._flush()
        finally:
            reader.finish(os.fsdecode(rest))
            self._flush()

    def finish(self) -> Report:
        """Ends the output, and gives everything that was found."""
        findings = list(self._findings.values())
        repeated = [self._terminal.repeats(finding) for finding in findings if finding.count > 1]
        if repeated or len(findings) > 1:
            self._paragraph("".join(repeated) + self._terminal.totals(findings))
        self._flush()
        return Report(findings, unchecked=list(self._unchecked))

    def text(self, raw: str) -> None:
        """Copies text."""
        if raw:
            self._pending.append(raw)
            self._at_line_start = raw.endswith("\n")

    def stray_call(self, raw: str, address: Address) -> None:
        """Copies a frame's line, and adds its source lines below it."""
        self.text(raw)
        for frame in self._symbolizer.stack([address]):
            if frame.line:
                self._paragraph(f"        {describe_frame(frame)}\n")
            elif frame.origin is Origin.USER:
                problem = self._symbolizer.problem(address)
                if problem not in self._unchecked:
                    self._paragraph(f"        {problem}\n")
                    self._note_unchecked(problem)

    def report(self, draft: Draft) -> None:
        """Writes a report's finding, or counts it if it repeats one."""
        finding, problems = explain(draft, self._symbolizer)
        cause = _cause(draft, finding)
        if cause in self._findings:
            self._findings[cause].count += 1
            return
        self._paragraph(self._terminal.finding(finding) + "\n")
        if len(self._findings) < _MAX_FINDINGS:
            self._findings[cause] = finding
        else:
            problems = [f"findings after the first {_MAX_FINDINGS} are neither merged nor listed"]
        for problem in problems:
            self._note_unchecked(problem)

    def _note_unchecked(self, problem: str) -> None:
        if len(self._unchecked) <= _MAX_FINDINGS:
            self._unchecked[problem] = None

    def _paragraph(self, text: str) -> None:
        self.text(text if self._at_line_start else f"\n{text}")

    def _flush(self) -> None:
        text, self._pending = "".join(self._pending), []
        self._write(os.fsencode(text))


def _refuse_unreadable(start: bytes) -> None:
    for pattern, cause in _UNREADABLE.items():
        if re.match(pattern, start, re.DOTALL):
            raise ValueError(f"the log is {cause}")


def _cause(draft: Draft, finding: Finding) -> Hashable:
    """What repeats have in common: the same error in the same code, whatever the values."""
    places = tuple(_code(at) for at in finding.locations if at.role not in ("launch", "creation"))
    name = finding.memory.name if finding.memory else ""
    return finding.kind, finding.kernel, name, _VALUES.sub("", draft.title or draft.message), places


def _code(at: Location) -> Hashable:
    calls = tuple(
        (frame.function, frame.file, frame.line or (frame.module, frame.offset))
        for frame in at.stack
        if frame.origin is Origin.USER
    )
    return at.role, at.file, at.line, at.column, calls
