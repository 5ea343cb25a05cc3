"""Mends what nvcc accepts in device code and the host compiler has just refused.

nvcc's host compiler never sees device code, and nvcc's own front end is more lenient. A program
that compiles is never touched.
"""

from collections.abc import Iterable

from ..diagnostics import Diagnostic
from .expressions import casts_in, statement_around
from .places import Places
from .source import Source
from .unit import Unit

_POINTER_CAST = ("loses precision", "loses information")


class Repairs:
    def __init__(self, unit: Unit, source: Source) -> None:
        self.unit, self.source = unit, source
        self.options: list[str] = []
        self._places = Places(source)
        self._done: set[int] = set()

    def mend(self, errors: Iterable[Diagnostic]) -> bool:
        """Whether there is now something new to try."""
        before = len(self._done), len(self.options)
        for error in errors:
            if "changes meaning" in error.message and not self.options:
                self.options = ["-fpermissive", "-Wno-changes-meaning"]
            for at in self._places.on_line(error.file, error.line):
                if any(words in error.message for words in _POINTER_CAST):
                    if self.source.column(at) == error.column:
                        self._widen_cast(at)
                elif self._lacks_template_keyword(at):
                    self._done.add(at)
                    self.source.insert_before(at, " template ")
        return before != (len(self._done), len(self.options))

    def _widen_cast(self, at: int) -> None:
        source = self.source
        casts = casts_in(source, statement_around(source, at), self.unit.type_names)
        for cast in [each for each in casts if at in each.tokens][-1:]:
            if cast.tokens.start not in self._done:
                self._done.add(cast.tokens.start)
                if source.words[cast.tokens.start] == "reinterpret_cast":
                    source.replace(cast.tokens.start, "static_cast")
                source.wrap(cast.operand, "(unsigned long)(", ")")

    def _lacks_template_keyword(self, at: int) -> bool:
        words = self.source.words
        return (
            words[at - 1] in (".", "->", "::")
            and words[at + 1] == "<"
            and at not in self._done
            and words[self.source.skip_template_arguments(at + 1)] == "("
            and any(
                each.in_class and each.template_heads and each.full_name[-1:] == (words[at],)
                for each in self.unit.leaves
            )
        )
