"""Messages in the compiler's style."""

import os
import sys
from typing import NamedTuple


class Diagnostic(NamedTuple):
    file: str
    line: int
    column: int
    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}"


def say(message: object) -> None:
    """Prints a line on the standard error, with the very bytes of any file name in it."""
    sys.stderr.buffer.write(os.fsencode(f"{message}\n"))
    sys.stderr.buffer.flush()


class DriverError(Exception):
    """A failure that belongs to no source line, such as a bad option."""


class StepFailed(Exception):
    """A step has failed, and has already said why."""

    def __init__(self, status: int = 1) -> None:
        self.status = status


class Refusal(Exception):
    """An error in a source that ends its translation at once."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


def report(diagnostics: list[Diagnostic], with_warnings: bool = True) -> None:
    """Raises StepFailed if one is an error. A note belongs to what comes before it."""
    is_shown = True
    for diagnostic in diagnostics:
        if diagnostic.severity != "note":
            is_shown = with_warnings or diagnostic.severity == "error"
        if is_shown:
            say(diagnostic)
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise StepFailed
