import os
import signal
import sys
from pathlib import Path

import pytest

from tools import PROGRAMS, compiler, run

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
for name in [name for name in os.environ if name.startswith("CUDA4CPU_")]:
    del os.environ[name]
# A shell's background job ignores Ctrl-C, and so would the programs that tests interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--arm", action="store_true", help="for scripts/test-arm")


def under_emulator(program):
    script = program.with_name(f"{program.name}-emulated")
    script.write_text(f'#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "{program}" "$@"\n')
    script.chmod(0o755)
    return script


OTHER_COMPILERS = [pytest.param(n, marks=pytest.mark.slow) for n in ("clang++", "current-g++")]


@pytest.fixture(params=["g++", *OTHER_COMPILERS], scope="session")
def cxx(request):
    """Each supported host compiler in turn."""
    return compiler(request.param)


@pytest.fixture(scope="session")
def build(tmp_path_factory, pytestconfig):
    """build(source, *flags, cxx=...) gives the program. A source is a Path, or CUDA text.

    Programs are shared between tests. Each can include tests/programs/expect.h.
    """
    built, for_arm = {}, pytestconfig.getoption("arm")

    def build(source, *flags, cxx="g++"):
        key = (source, flags, cxx)
        if key not in built:
            folder = tmp_path_factory.mktemp("build")
            if isinstance(source, str):
                (folder / "kernel.cu").write_text(source)
                source = folder / "kernel.cu"
            program = folder / source.stem
            cxx = f"aarch64-linux-gnu-{cxx}" if for_arm else cxx
            run("cuda4cpu-c++", f"-I{PROGRAMS}", source, *flags, "-o", program, CUDA4CPU_CXX=cxx)
            built[key] = under_emulator(program) if for_arm else program
        return built[key]

    return build
