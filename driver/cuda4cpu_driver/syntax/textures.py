"""Gives a source only what it uses of textures and surfaces."""

import re

from .segments import Segment

_FUNCTIONS_HEADER = "/cuda4cpu/textures/fetches.h"
_REFERENCES_HEADER = "/cuda4cpu/textures/references.h"
_FUNCTION = re.compile(r"(?:tex|surf)(?:[123]D|Cubemap)")
_TEMPLATE = re.compile(r"(texture|surface)\s*<")
# `texture <` is a type where a declaration begins, or if CUDA's constants are its arguments.
_DECLARATION_BEGINS = re.compile(
    r"(?:\A|[;{}]|\b(?:static|extern|typedef|const|__device__)|\busing\s+\w+\s*=)\s*\Z"
)
_ARGUMENTS = re.compile(r"[^;{}()]*\bcuda(?:ReadMode|TextureType|SurfaceType)")
_OWN_TEMPLATE = re.compile(r">\s*(?:struct|class|using)\s+(texture|surface)\b")
_LOOK_BEHIND = 200


def fit_textures(segments: list[Segment]) -> None:
    """Drops the functions if none is used, and makes global the reference templates that are."""
    functions = [s for s in segments if s.file.endswith(_FUNCTIONS_HEADER)]
    texts = [s.text for s in segments if s.lexed and not s.file.endswith(_FUNCTIONS_HEADER)]
    if not any(map(_FUNCTION.search, texts)):
        for segment in functions:
            segment.text = ""

    if names := {name for text in texts for name in _used_templates(text)}:
        names -= {name for text in texts for name in _OWN_TEMPLATE.findall(text)}
        for header in [s for s in segments if s.file.endswith(_REFERENCES_HEADER)][-1:]:
            header.text += "".join(f" using cuda4cpu::{name};" for name in sorted(names))


def _used_templates(text: str) -> list[str]:
    return [
        found[1]
        for found in _TEMPLATE.finditer(text)
        if _DECLARATION_BEGINS.search(text[max(found.start() - _LOOK_BEHIND, 0) : found.start()])
        or _ARGUMENTS.match(text, found.end())
    ]
