"""Runs the installed commands and the programs that they build."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "tests" / "programs"
# `scripts/setup current-tools` installs these from conda-forge.
CURRENT_GDB = ROOT / ".venv" / "gdb" / "bin" / "gdb"
CURRENT_GCC = ROOT / ".venv" / "gcc" / "bin" / "g++"

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="compares with NVIDIA's toolkit")


def run(*command, check=True, cwd=None, input=None, timeout=300, **environment):
    """Runs a command; keywords in capitals are environment variables."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        input=input or "",
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
    if check:
        assert done.returncode == 0, f"{command}: {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def llvm_tool(name):
    """The path of an LLVM program, which Debian installs under a versioned name."""
    for suffix in (*(f"-{version}" for version in range(30, 15, -1)), ""):
        if path := shutil.which(name + suffix):
            return path
    raise FileNotFoundError(f"{name} is not installed; scripts/setup test installs it")


def compiler(name):
    """The command for `g++`, `clang++` or `current-g++`."""
    return llvm_tool(name) if name == "clang++" else str(CURRENT_GCC) if name != "g++" else name


def line_of(source, mark):
    """The number of the line of `source` that ends in `// mark: MARK`."""
    lines = Path(source).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// mark: {mark}"))
    return number
