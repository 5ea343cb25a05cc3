"""The faster engine, used where it is installed: llvm-symbolizer."""

import os
import re
import shutil
import subprocess
import weakref
from functools import cache

from ..findings import Frame
from .elf import Binary

_OLDEST_VERSION = 14


@cache
def find_llvm_symbolizer() -> str | None:
    """The newest llvm-symbolizer on PATH. Debian installs it under a versioned name."""
    names = [f"llvm-symbolizer-{version}" for version in range(30, _OLDEST_VERSION - 1, -1)]
    return next(filter(None, map(shutil.which, [*names, "llvm-symbolizer"])), None)


class LlvmEngine:
    """Answers for one binary, through a process that ends with this object."""

    def __init__(self, binary: Binary, program: str) -> None:
        # Its options from the environment would change the output, or send it to the network.
        ignored = ("LLVM_SYMBOLIZER_OPTS", "DEBUGINFOD_URLS")
        self._process = subprocess.Popen(
            # Its JSON would replace the bytes of a path that are not UTF-8.
            [program, f"--obj={binary.path}", "--verbose", "--inlines", "--no-demangle"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name not in ignored},
        )
        weakref.finalize(self, self._process.communicate)

    def frames(self, address: int) -> list[Frame]:
        """The frames at an address, innermost first and with mangled names; none if unknown."""
        assert self._process.stdin
        self._process.stdin.write(b"%#x\n" % address)
        self._process.stdin.flush()
        answer = os.fsdecode(b"".join(iter(self._read_line, b"\n")))
        calls = [
            (name.removeprefix("??"), dict(re.findall(r"(?m)^  ([\w ]+): (.*)", details)))
            for name, details in re.findall(r"(?m)^(\S.*)\n((?:  .*\n)*)", answer)
        ]
        return [
            Frame(
                name,
                # Without a line or a function's start, the "file" is a name from the symbol table.
                call["Filename"] if call["Line"] != "0" or "Function start line" in call else "",
                int(call["Line"]),
                int(call["Column"]),
                inlined=call is not calls[-1][1],
            )
            for name, call in calls
        ]

    def _read_line(self) -> bytes:
        assert self._process.stdout
        if not (line := self._process.stdout.readline()):
            raise EOFError("llvm-symbolizer has ended")
        return bytes(line)
