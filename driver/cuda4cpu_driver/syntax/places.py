"""Finds the tokens at a place that the compiler has named."""

import os
from bisect import bisect_right
from collections import defaultdict
from functools import cache, cached_property
from itertools import groupby
from operator import attrgetter

from .segments import path_of
from .source import Source


class Places:
    """Several tokens may share a place: a long line is cut up, and a file may be included twice."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._runs = cache(self._lines_of)

    @cached_property
    def _rows_by_file(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = defaultdict(list)
        at, path = 0, cache(lambda file: os.path.normpath(path_of(file)))
        for file, rows in groupby(self.source.rows, attrgetter("segment.file")):
            found[path(file)] += range(at, at := at + len(list(rows)))
        return found

    def _lines_of(self, file: str) -> dict[int, list[range]]:
        rows, runs = self.source.rows, defaultdict(list)
        for at in self._rows_by_file.get(os.path.normpath(file), ()):
            end = rows[at + 1].first if at + 1 < len(rows) else self.source.count
            runs[rows[at].number].append(range(rows[at].first, end))
        return runs

    def on_line(self, file: str, line: int) -> list[int]:
        return [at for run in self._runs(file).get(line, ()) for at in run]

    def at(self, file: str, line: int, column: int) -> list[int]:
        """The tokens that begin there. If none does, the nearest ones on that line."""
        source = self.source
        near = [
            run[max(bisect_right(run, column, key=source.column) - 1, 0)]
            for run in self._runs(file).get(line, ())
        ]
        return [at for at in near if source.column(at) == column] or near
