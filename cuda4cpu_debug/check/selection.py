"""Which findings the user wants to see."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ..findings import Finding, Frame, Kind, Location, Origin
from ..findings.excerpts import whole_line

SUPPRESSIONS_VERSION = 1  # also that of a file that states none

_COMMENT = re.compile(r"(?://|/\*).*?cuda4cpu-check:\s*ignore\b(?:\(([^)]*)\)|([\w\s,-]*))")
# These places say where things came from, and have no part in the defect.
_BACKGROUND = ("allocation", "free", "launch")


@dataclass(frozen=True)
class Suppression:
    """Hides findings of a kind, or of any, in the files, functions or kernels that match."""

    kind: Kind | None
    pattern: str
    line: int = 0

    def hides(self, finding: Finding) -> bool:
        if self.kind not in (None, finding.kind):
            return False
        if not self.line and fnmatchcase(finding.kernel, self.pattern):
            return True
        for at in _places(finding):
            for frame in _with_callers(at):
                in_file = fnmatchcase(frame.file, self.pattern) or fnmatchcase(
                    frame.file, f"*/{self.pattern}"
                )
                name = re.sub(r"<.*>", "", frame.function.partition("(")[0]).rpartition(" ")[2]
                if (in_file or fnmatchcase(name, self.pattern)) and self.line in (0, frame.line):
                    return True
        return False


def read_suppressions(path: Path) -> list[Suppression]:
    """A file with a `KIND:PATTERN` or `KIND:PATTERN:LINE` a line. Raises ValueError or OSError."""
    text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
    if "\0" in text:
        raise ValueError(f"{path} holds NUL bytes; save it as UTF-8")
    found = []
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        parts = re.fullmatch(r"([^:\s]+)\s*:\s*(.+?)(?::(\d+))?", line)
        if not parts:
            raise ValueError(f"{path}:{number}: expected KIND:PATTERN, such as race:legacy/*.cu")
        if parts[1] == "version":
            if parts[2] != str(SUPPRESSIONS_VERSION):
                raise ValueError(
                    f"{path}:{number}: the file is of version {parts[2]}, "
                    f"and this release reads version {SUPPRESSIONS_VERSION}"
                )
            continue
        try:
            kind = None if parts[1] == "*" else parse_kind(parts[1])
        except ValueError as error:
            raise ValueError(f"{path}:{number}: {error}") from None
        found.append(Suppression(kind, parts[2], int(parts[3] or 0)))
    return found


def parse_kind(name: str) -> Kind:
    if name not in list(Kind):
        raise ValueError(f"there is no kind '{name}'; the kinds are {', '.join(Kind)}")
    return Kind(name)


@dataclass(frozen=True)
class Filter:
    """An empty `only` or `kernels` means all. Kernels are named by glob patterns."""

    only: Sequence[Kind] = ()
    skip: Sequence[Kind] = ()
    kernels: Sequence[str] = ()
    suppressions: Sequence[Suppression] = ()

    def wants(self, finding: Finding) -> bool:
        return (
            finding.kind in (self.only or list(Kind))
            and finding.kind not in self.skip
            and self.wants_kernel(finding.kernel)
            and not any(suppression.hides(finding) for suppression in self.suppressions)
            and not any(_is_ignored_at(at, finding.kind) for at in _places(finding))
        )

    def wants_kernel(self, name: str) -> bool:
        return not self.kernels or any(fnmatchcase(name, pattern) for pattern in self.kernels)


def _places(finding: Finding) -> list[Location]:
    others = [at for at in finding.locations[1:] if at.role not in _BACKGROUND]
    return [*finding.locations[:1], *others]


def _with_callers(at: Location) -> list[Location | Frame]:
    return [at, *(frame for frame in at.stack if frame.origin is Origin.USER)]


def _is_ignored_at(at: Location, kind: Kind) -> bool:
    """Whether the line, or that of a caller, has a comment that names the kind or none."""
    for frame in _with_callers(at):
        if comment := _COMMENT.search(whole_line(frame.file, frame.line)):
            words = re.findall(r"[\w-]+", comment[1] or comment[2] or "")
            if not words or kind in words:
                return True
    return False
