"""NVIDIA's libraries: finding Thrust, and saying which others we lack."""

import os
import re
import sys
from itertools import pairwise

from ..diagnostics import Diagnostic
from ..syntax.segments import path_of, split
from ..syntax.thrust import THRUST_WHEEL

_INSTALL_THRUST = "needs Thrust, which is not installed: pip install nvidia-cuda-cccl-cu11"

# Each by a pattern for the names of its headers.
_LACKING = {
    "cuFFT": r"cufft\w*\.h",
    "cuSPARSE": r"cusparse\w*\.h",
    "cuRAND": r"curand\w*\.h",
    "cuSOLVER": r"cusolver\w*\.h",
    "cuDNN": r"cudnn\w*\.h",
    "cuTENSOR": r"cutensor\w*\.h",
    "cuFile": r"cufile\.h",
    "cuBLASXt or NVBLAS": r"cublasXt\.h|nvblas\.h",
    "NPP": r"npp\w*\.h",
    "NCCL": r"nccl\w*\.h",
    "NVSHMEM": r"nvshmem\w*\.h",
    "nvJPEG": r"nvjpeg\w*\.h",
    "TensorRT": r"NvInfer\w*\.h",
    "OptiX": r"optix\w*\.h",
    "NVML": r"nvml\.h",
    "CUPTI": r"cupti\w*\.h",
    "run-time compilation": r"nv(?:rtc|JitLink|Fatbin|PTXCompiler|vm)\.h|hip/hiprtc\.h",
    "graphics interop": r"(?:cuda_\w+|hip/hip_gl)_interop\.h|cuda(?:GL|EGL|VDPAU|D3D\d+)\.h",
    "ROCm libraries": r"(?:\w+/)?(?:hip|roc)(?:blas|fft|rand|sparse|solver|prim)\w*\.h(?:pp)?",
    "such part of CUB": r"(?:hip)?cub/[\w/]+\.(?:cuh|hpp)",
    "such part of libcu++": r"(?:cuda|nv)/[\w/]+",
    "such part of Thrust": r"thrust/[\w/]+\.h",
}
# How g++ and clang say, in any language, that they find no header.
_NOT_FOUND = re.compile(rb"(?m)^(.+?):(\d+):(\d+): [^:\n]+: (?:([\w/.]+): |'([\w/.]+)' )")


def thrust_folder() -> str | None:
    """The include folder of the wheel that has Thrust."""
    folders = (f"{folder}/{THRUST_WHEEL}" for folder in sys.path if folder)
    return next((folder for folder in folders if os.access(f"{folder}/thrust", os.R_OK)), None)


def lacking_header(preprocessed: bytes, messages: bytes) -> Diagnostic | None:
    """An error at the #include of a library that we lack, from what the preprocessor gave."""
    # The wheel also has a CUB and a libcu++, which need a GPU.
    stray = rf"/{THRUST_WHEEL}/(?!thrust/)([\w/.]+)"
    if THRUST_WHEEL.encode() in preprocessed and re.search(stray.encode(), preprocessed):
        segments = split(preprocessed.decode("latin-1"))
        for includer, segment in pairwise(segments):
            if found := re.search(stray, segment.file):
                line = max(includer.line + includer.text.count("\n"), 1)
                return _refusal(path_of(includer.file), line, 1, found[1])
    for file, line, column, *names in _NOT_FOUND.findall(messages):
        if error := _refusal(os.fsdecode(file), int(line), int(column), b"".join(names).decode()):
            return error
    return None


def _refusal(file: str, line: int, column: int, header: str) -> Diagnostic | None:
    if header.startswith("thrust/") and not thrust_folder():
        return Diagnostic(file, line, column, "error", f"'{header}' {_INSTALL_THRUST}")
    for library, headers in _LACKING.items():
        if re.fullmatch(headers, header):
            message = f"'{header}' is not supported: cuda4cpu has no {library}"
            return Diagnostic(file, line, column, "error", message)
    return None
