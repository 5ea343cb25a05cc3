"""Makes Thrust plain C++, which spares the other passes a megabyte of text."""

from .segments import Segment

THRUST_WHEEL = "nvidia/cuda_cccl/include"


def is_thrust(path: str) -> bool:
    """Whether this is a header of Thrust itself."""
    return f"/{THRUST_WHEEL}/thrust/" in path or path.startswith("/usr/include/thrust/")


def set_thrust_aside(segments: list[Segment]) -> None:
    files = set(filter(is_thrust, {segment.file for segment in segments}))
    for segment in segments:
        if segment.file in files:
            segment.text = segment.text.replace("__host__", "").replace("__device__", "")
            segment.lexed = False
