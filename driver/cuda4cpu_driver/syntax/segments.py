"""Splits the preprocessor's output at its line markers.

Text is Latin-1 throughout the rewriter, so a character is a byte and any encoding survives.
"""

import os
import re
from bisect import bisect_right
from itertools import pairwise

from .words import PLAIN_QUALIFIERS, TOKEN

MARKER = re.compile(r'\n# (\d+) "(.*)"((?: \d)*)(?=\n)')
# Not __noinline__, which the standard library uses as an attribute.
_SIGNS_OF_CUDA = (*PLAIN_QUALIFIERS, "<<<", "<< <")
# Only a macro makes a longer line. g++ gives no columns past 4,096, and padding an edited line to
# its columns would be quadratic.
_WIDEST_LINE = 400
_LONG_LINE = re.compile(rf"\n[^\n#]{{8}}.{{{_WIDEST_LINE}}}")
_RAW_STRING_START = re.compile(r'R"[^\s()\\]{0,16}\(')


class Segment:
    """A line marker, and the text up to the next one. Each of its lines begins with a newline."""

    __slots__ = ("depth", "file", "flags", "lexed", "line", "text")

    def __init__(self, file: str, line: int, flags: str, depth: int, text: str) -> None:
        self.file = file  # as the marker spells it, with escapes
        self.line = line
        self.flags = flags  # 1 enters a file, 2 returns to one, 3 is a system header
        self.depth = depth  # of #include
        self.text = text
        self.lexed = False  # whether the rewriter looks into it

    def marker(self) -> str:
        return f'\n# {self.line} "{self.file}"{self.flags}'

    def marker_at(self, line: int) -> str:
        """A marker for one of this file's lines, which neither enters nor leaves a file."""
        return f'\n# {line} "{self.file}"{" 3" if "3" in self.flags else ""}'


def path_of(spelling: str) -> str:
    """The file that a marker names."""
    name = spelling.encode("latin-1")
    if b"\\" in name:
        name = name.decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)


def split(text: str) -> list[Segment]:
    """The segments of `text`. Only user files, and system files with CUDA in them, are lexed."""
    text = f"\n{text}"
    segments: list[Segment] = []
    ends = []
    depth = 0
    marker = MARKER.match(text)
    if not marker:
        text = f'\n# 1 "<stdin>"{text}\n'
        marker = MARKER.match(text)
    while marker:
        line, file, flags = marker.groups()
        depth += ("1" in flags) - ("2" in flags)
        start = marker.end()
        marker = _next_marker(text, start)
        end = marker.start() if marker else len(text)
        segments.append(Segment(file, int(line), flags, depth, text[start:end]))
        ends.append(end)

    lexed = {segment.file for segment in segments if "3" not in segment.flags}
    for sign in _SIGNS_OF_CUDA:
        # One search of the whole text is far quicker than one in each segment.
        at = 0
        while (at := text.find(sign, at)) >= 0:
            number = bisect_right(ends, at)
            lexed.add(segments[number].file)
            at = ends[number]
    for segment in segments:
        segment.lexed = segment.file in lexed
    return segments


def wrap_long_lines(segments: list[Segment]) -> list[Segment]:
    """Cuts each long line into pieces that all have its number."""
    wrapped = []
    for segment in segments:
        text = segment.text
        pieces = [(0, segment.line)]
        if segment.lexed and _LONG_LINE.search(text):
            line, start = segment.line - 1, 0
            for token in TOKEN.finditer(text):
                if newlines := token[0].count("\n"):
                    line, start = line + newlines, token.end()
                elif token.start() - start > _WIDEST_LINE and token[0][:1] not in "<>=":
                    pieces.append((start := token.start(), line))
        wrapped.append(segment)
        for (at, line), (end, _) in pairwise([*pieces, (len(text), 0)]) if pieces[1:] else ():
            if at:
                flags = " 3" * ("3" in segment.flags)
                wrapped.append(Segment(segment.file, line, flags, segment.depth, "\n"))
            wrapped[-1].text, wrapped[-1].lexed = "\n" * bool(at) + text[at:end], True
    return wrapped


def join(segments: list[Segment]) -> str:
    return "".join(segment.marker() + segment.text for segment in segments)[1:]


def drop_directives(segment: Segment, pattern: re.Pattern[str]) -> None:
    """Blanks the lines that a pattern matches, newline first, unless they are in a raw string."""
    if has_raw_string(segment.text):
        segment.text = TOKEN.sub(
            lambda token: "\n" if pattern.match(token["newline"] or "") else token[0], segment.text
        )
    else:
        segment.text = pattern.sub("\n", segment.text)


def is_by_clang(segments: list[Segment]) -> bool:
    return any(each.file == "<built-in>" and "1" in each.flags for each in segments[:3])


def has_raw_string(text: str) -> bool:
    return bool(_RAW_STRING_START.search(text))


def _next_marker(text: str, start: int) -> re.Match[str] | None:
    marker = MARKER.search(text, start)
    if marker and _RAW_STRING_START.search(text, start, marker.start()):
        # What looks like a marker may be a line of the string.
        for token in TOKEN.finditer(text, start):
            if token.lastgroup == "newline" and (marker := MARKER.match(text, token.start(1))):
                return marker
        return None
    return marker
