"""The compiler's messages about one source, which is compiled several times."""

import os
import re
import sys
from collections.abc import Iterator

from ..diagnostics import Diagnostic

_COLOR = re.compile(r"\x1b\[[\d;]*[mK]|\x1b]8;;.*?(?:\x07|\x1b\\)")
_HEAD = re.compile(r"(\S.*?):(\d+):(?:(\d+):)? (warning|error|fatal error|note): (.*)")
# What leads up to a message.
_CONTEXT = re.compile(
    r"In file included |\s+(?:inlined )?from |In \w|\S.*?:\s+(?:In|At|required|recursively|in) "
)
_SUMMARY = re.compile(r"\d+ (?:warning|error).* generated\.")


def color_options() -> list[str]:
    """The compiler writes to a file, and so cannot tell that its messages end on a terminal."""
    has_color = sys.stderr.isatty() and os.environ.get("TERM", "dumb") != "dumb"
    is_wanted = os.environ.get("GCC_COLORS") != "" and not os.environ.get("NO_COLOR")
    return ["-fdiagnostics-color=always"] * (has_color and is_wanted)


def _plain(line: bytes) -> str:
    return _COLOR.sub("", os.fsdecode(line)).rstrip("\n")


def errors_in(output: bytes) -> Iterator[Diagnostic]:
    for line in output.splitlines():
        if (head := _HEAD.fullmatch(_plain(line))) and "error" in head[4]:
            yield Diagnostic(head[1], int(head[2]), int(head[3] or 0), "error", head[5])


def lines_named(output: bytes) -> set[tuple[str, int]]:
    found = (
        re.match(r"\s*(?:inlined from .* at )?(\S.*?):(\d+):", _plain(line))
        for line in output.splitlines()
    )
    return {(os.path.normpath(each[1]), int(each[2])) for each in found if each}


class Messages:
    """Shows each one once."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, ...]] = set()

    def show(self, output: bytes) -> None:
        earlier, context, is_new = set(self._seen), b"", True
        for line in output.splitlines(keepends=True):
            text = _plain(line)
            if (head := _HEAD.fullmatch(text)) and head[4] != "note":
                key = (head[1], head[2], head[5])
                is_new = key not in earlier
                self._seen.add(key)
            elif not head and _CONTEXT.match(text):
                context += line
                continue
            if is_new and not _SUMMARY.fullmatch(text):
                sys.stderr.buffer.write(context + line)
            context = b""
        sys.stderr.buffer.write(context * is_new)
        sys.stderr.buffer.flush()
