"""Leaves out C++17's special functions where nothing names one.

Every CUDA source includes <cmath>, and in libstdc++ they take a quarter of a small file's compile.
"""

import re

from .segments import Segment

_HEADERS = re.compile(r"/c\+\+/(?:.*/)?(?:specfun\.h|tr1/(?:\w+\.tcc|special_function_util\.h))$")
# A part of each function's name.
_NAMES = "airy_ bessel beta ellint expint hermite hyperg laguerre legendre _neumann _zeta"
# It declares CUDA's own cyl_bessel_i0 and cyl_bessel_i1.
_OURS = "/cuda4cpu/library/"


def drop_special_functions(segments: list[Segment]) -> None:
    files = set(filter(_HEADERS.search, {each.file for each in segments if not each.lexed}))
    if not files:
        return
    first = next(number for number, each in enumerate(segments) if each.file in files)
    others = [each for each in segments[first:] if each.file not in files]
    text = "".join(each.text for each in others if _OURS not in each.file)
    if not any(name in text for name in _NAMES.split()):
        for segment in segments:
            if segment.file in files:
                segment.text = ""
