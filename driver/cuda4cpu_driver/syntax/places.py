"""Finds the tokens at a place that the compiler has named."""

import os
from bisect import bisect_right
from collections import defaultdict
from functools import cache, cached_property
from itertools import groupby

from .segments import path_of
from .source import Source


class Places:
    """Several tokens may share a place: a long line is cut up, and a file may be included twice."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._normal = cache(os.path.normpath)

    @cached_property
    def _runs(self) -> dict[tuple[str, int], list[range]]:
        runs = defaultdict(list)
        start, path = 0, cache(path_of)
        for line, tokens in groupby(self.source.lines):
            end = start + len(list(tokens))
            runs[self._normal(path(line.segment.file)), line.number].append(range(start, end))
            start = end
        return runs

    def on_line(self, file: str, line: int) -> list[int]:
        return [at for run in self._runs.get((self._normal(file), line), ()) for at in run]

    def at(self, file: str, line: int, column: int) -> list[int]:
        """The tokens that begin there. If none does, the nearest ones on that line."""
        source = self.source
        near = [
            run[max(bisect_right(run, column, key=source.column) - 1, 0)]
            for run in self._runs.get((self._normal(file), line), ())
        ]
        return [at for at in near if source.column(at) == column] or near
