"""Removes the qualifiers and pragmas that only a CUDA compiler knows."""

import re

from .segments import Segment, drop_directives
from .source import Source
from .words import PLAIN_QUALIFIERS, QUALIFIERS, QUALIFIERS_WITH_ARGUMENTS

_PRAGMA = re.compile(r"\n[ \t]*#[ \t]*pragma[ \t]+(?:(?:no)?unroll\b|nv_|hd_warning_|diag_).*")


def drop_pragmas(segments: list[Segment]) -> None:
    for segment in segments:
        if segment.lexed:
            drop_directives(segment, _PRAGMA)


def erase_qualifiers(source: Source) -> None:
    words = source.words
    source.blank(source.find(PLAIN_QUALIFIERS, range(source.count)))
    for at in source.find(QUALIFIERS - PLAIN_QUALIFIERS, range(source.count)):
        word = words[at]
        if word == "__noinline__":
            if words[at - 1] not in ("(", ",", "::", "["):  # else it is in an attribute already
                source.replace(at, "__attribute__((noinline))")
        elif word == "__cluster_dims__":
            source.report(at, "error", "thread block clusters (__cluster_dims__) are not supported")
        elif word in QUALIFIERS_WITH_ARGUMENTS and words[at + 1] == "(":
            source.erase(range(at, source.skip(at + 1)))
        else:
            source.replace(at, "")
