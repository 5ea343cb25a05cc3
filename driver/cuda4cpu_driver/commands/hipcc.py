"""The cuda4cpu-hipcc command: hipcc's options, put into those of cuda4cpu-c++."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..diagnostics import DriverError
from ..job import Input, Job
from . import options
from .command import build_with, run

_HELP = """\
usage: cuda4cpu-hipcc [options] FILE...

Compiles HIP to run on the CPU. It takes the options of hipcc and of cuda4cpu-c++, and drops those
that only matter to an AMD GPU. C++ sources are HIP, unless they follow -x c++.

  --warp-size=64      run with warps of 64 lanes (default: 32); also -mwavefrontsize64
  --emit-static-lib   make an archive of the objects
  -E                  print the rewritten source
  --keep              save the rewritten source as NAME.cuda4cpu.ii, beside the output
  -v                  print each command

CUDA4CPU_CXX names the host compiler (default: g++)."""

_HIP_SUFFIXES = (".cpp", ".cc", ".cxx", ".c++", ".C")

# The value of these is the next word, unless `=` joins it.
_WITH_VALUE = re.compile(
    r"-mllvm|-Xclang|-Xarch_\w+|-Xoffload-linker\S*|-Xcompiler|--offload-arch|--amdgpu-target"
    r"|--rocm-path|--hip-path|--default-stream"
)
_DROPPED = re.compile(
    r"""(?x)
      --(no-)?offload-(arch|compress|compression-level|new-driver)(=.*)? | --amdgpu-target=.*
    | --(no-)?cuda-gpu-arch=.* | -mcpu=gfx.* | -Xarch_(device|gfx\w+)=.* | -Xoffload-linker.*
    | --(rocm|hip)-(path|version|device-lib|device-lib-path)=.* | --hip-link | --?(no-)?hip-rt
    | -nogpu(lib|inc) | --(no-)?gpu-bundle-output | --gpu-max-threads-per-block=.*
    | -f(no-)?(gpu|hip|cuda|offload)-[\w-]+(=.*)? | -parallel-jobs=.*
    | -m(no-)?(unsafe-fp-atomics|cumode|xnack|sram-?ecc|tgsplit|amdgpu-ieee|code-object-v3)
    | -mcode-object-version=.* | -mprintf-kind=.* | -mllvm=.* | -Xclang=-f(gpu|hip|cuda)-.*
    | -Xclang=-fallow-half-arguments-and-returns | -Rpass(-\w+)?=.*
    | -D__HIP_PLATFORM_(AMD|HCC)__(=.*)? | -D__HIP_ROCclr__(=.*)?
    | --hipcc-[\w-]+ | --expt-(extended-lambda|relaxed-constexpr) | --extended-lambda | -rdc=\w+
    | -lineinfo | --default-stream=legacy | --offload-host-only
    """
)
_REFUSED = re.compile(r"--genco|--(cuda|offload)-device-only|-emit-llvm|--hipstdpar")
_PER_THREAD = ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"]
_REPLACED = {
    "--cuda-host-only": ["-D__HIP__=1"],  # CMake's probes give it, and test for this macro
    "-lib": ["--emit-static-lib"],
    "-fcolor-diagnostics": ["-fdiagnostics-color"],
    "-fno-color-diagnostics": ["-fno-diagnostics-color"],
    "-mwavefrontsize64": ["--warp-size=64"],
    "-mno-wavefrontsize64": ["--warp-size=32"],
    "-fgpu-default-stream=per-thread": _PER_THREAD,
    "--default-stream=per-thread": _PER_THREAD,
    "-DHIP_API_PER_THREAD_DEFAULT_STREAM": _PER_THREAD,
    "-DHIP_API_PER_THREAD_DEFAULT_STREAM=1": _PER_THREAD,
}


def main() -> int:
    return run("cuda4cpu-hipcc", _HELP, build_with(parse))


def parse(arguments: list[str]) -> Job:
    given = list(options.expand_response_files(arguments))
    job = options.parse(list(_translate(iter(given))))
    job.linker = [_as_hip(item) if isinstance(item, Input) else item for item in job.linker]
    if "-fgpu-rdc" in given and any(item.path.endswith(".a") for item in job.inputs):
        # hipcc finds device code in an archive even if it comes before the code that needs it.
        job.linker = ["-Wl,--start-group", *job.linker, "-Wl,--end-group"]
    return job


def _translate(words: Iterator[str]) -> Iterator[str]:
    for word in words:
        # `whole` is the option and its value as one word, however it was spelled.
        if _WITH_VALUE.fullmatch(word):
            if (value := next(words, None)) is None:
                raise DriverError(f"missing argument to '{word}'")
            whole, spelling = f"{word}={value}", [word, value]
        else:
            spelling = options.read_option(word, words)[2]
            whole = "".join(spelling)

        name, _, value = whole.partition("=")
        if _REFUSED.fullmatch(whole):
            raise DriverError(f"'{word}' is not supported: there is no separate code for a GPU")
        if whole in _REPLACED:
            yield from _REPLACED[whole]
        elif name == "-Xarch_host":
            yield value
        elif name == "-Xcompiler":
            yield from re.findall(r"-W[lap],\S+|[^,\s]+", value)
        elif not _DROPPED.fullmatch(whole):
            yield from spelling


def _as_hip(item: Input) -> Input:
    by_suffix = item.language == "none" and Path(item.path).suffix in _HIP_SUFFIXES
    return Input(item.path, "hip") if by_suffix or item.language == "cu" else item
