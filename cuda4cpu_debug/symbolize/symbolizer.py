"""Module and offset to frames: finds the binary, makes sure that it is the right one, asks it."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path, PurePath

from ..findings import Frame
from .dwarf import DwarfEngine
from .elf import Binary, by_build_id, debug_file, open_binary
from .llvm import LlvmEngine, find_llvm_symbolizer
from .names import is_system_module, tidy_stack

_SYSTEM_DEBUG_DIR = Path("/usr/lib/debug")


class Engine(StrEnum):
    """What reads DWARF."""

    AUTO = "auto"  # llvm-symbolizer where it is installed
    PYELFTOOLS = "pyelftools"
    LLVM = "llvm"


@dataclass(frozen=True, slots=True)
class Address:
    """An address inside an instruction, less its module's load bias.

    For a return address, pass one less: the next instruction may belong to another line.
    """

    module: str
    offset: int
    build_id: str = ""


class Symbolizer:
    """Turns addresses into frames. What cannot be known is left out, and `problem` says why.

    `binaries` stand in for modules with the same build id or, failing that, the same file name.
    `source_map` replaces the leading folders of source paths. The lines of the C and C++ libraries
    and the sanitizers take long to read, and are looked up only with `system_lines`.
    """

    def __init__(
        self,
        binaries: Sequence[Path] = (),
        source_map: Sequence[tuple[str, str]] = (),
        debug_dirs: Sequence[Path] = (),
        engine: Engine = Engine.AUTO,
        system_lines: bool = False,
    ) -> None:
        self._llvm = None if engine is Engine.PYELFTOOLS else find_llvm_symbolizer()
        if engine is Engine.LLVM and not self._llvm:
            raise ValueError("llvm-symbolizer is not installed")
        self._binaries = [_given_binary(path) for path in binaries]
        self._source_map = source_map
        self._debug_dirs = [*debug_dirs, _SYSTEM_DEBUG_DIR]
        self._system_lines = system_lines
        self._first_program = ""
        # Bounded, since a log may name any number of modules and addresses.
        self._module = lru_cache(maxsize=64)(self._open)
        self._frames = lru_cache(maxsize=16384)(self._look_up)
        self._tidy = lru_cache(maxsize=1024)(self._tidied)

    def stack(self, addresses: Iterable[Address]) -> tuple[Frame, ...]:
        """The frames of a stack, innermost first, with the inlined ones."""
        return self.tidy(frame for address in addresses for frame in self.frames(address))

    def frames(self, address: Address) -> tuple[Frame, ...]:
        """The frames at one address as its binary has them, to be passed to `tidy`."""
        return self._frames(address)

    def tidy(self, stack: Iterable[Frame]) -> tuple[Frame, ...]:
        """A stack with readable names, this machine's paths, and the origin of each frame."""
        return self._tidy(tuple(stack))

    def problem(self, address: Address) -> str:
        """Why the address has no source line, as a sentence for the user; nothing if it has."""
        innermost = self._frames(address)[0]
        if innermost.line:
            return ""
        if innermost.file:
            return "the optimizer left some of this code without a line; build it with -O0"
        return self._module(address.module, address.build_id).problem or (
            f"{address.module} has no debug information for this code; build it with -g"
        )

    def _source_path(self, file: str) -> str:
        """Where a source file that a log or a binary names is on this machine."""
        if not file:
            return ""
        path = PurePath(os.path.normpath(file))
        for old, new in self._source_map:
            if path.is_relative_to(old):
                return str(new / path.relative_to(old))
        return str(path)

    def _tidied(self, stack: tuple[Frame, ...]) -> tuple[Frame, ...]:
        return tidy_stack(replace(f, file=self._source_path(f.file)) for f in stack)

    def _look_up(self, address: Address) -> tuple[Frame, ...]:
        frames = self._module(address.module, address.build_id).frames(address.offset)
        return tuple(replace(f, module=address.module, offset=address.offset) for f in frames)

    def _open(self, name: str, build_id: str) -> "_Module":
        binary = self._find(name, build_id)
        if isinstance(binary, str):
            return _Module(problem=binary)
        if is_system_module(name) and not self._system_lines:
            return _Module(binary)
        if debug := debug_file(binary, self._debug_dirs):
            return _Module(debug, has_lines=True, llvm=self._llvm)
        if link := binary.elf.get_dwarf_link():
            cause = (
                f"is stripped, and its debug file {os.fsdecode(link.filename)} is missing or from "
                "another build; name its folder with --debug-dir"
            )
        elif binary.has_symbols:
            cause = "has no debug information; build it with -g"
        else:
            cause = "is stripped; name a copy that is not with --binary"
        return _Module(binary, problem=f"{binary.path} {cause}")

    def _find(self, name: str, build_id: str) -> Binary | str:
        """The module's file, or why there is none."""
        path = Path(name)
        named = [given for given in self._binaries if given.path.name == path.name]
        if not build_id and ".so" not in path.name:
            # With nothing to match it by, a lone given program stands for the log's first one.
            self._first_program = self._first_program or name
            programs = [given for given in self._binaries if ".so" not in given.path.name]
            if len(programs) == 1 and name == self._first_program:
                named = programs
        found = named or list(filter(None, [open_binary(path)]))
        if build_id:
            same = (each for each in (*self._binaries, *found) if each.build_id == build_id)
            if binary := next(same, None) or by_build_id(build_id, self._debug_dirs):
                return binary
            if not found and self._binaries and not is_system_module(name):
                given = ", ".join(str(each.path) for each in self._binaries)
                return f"{name} (build id {build_id}) is missing, and {given} is from another build"
            if found:
                return (
                    f"{found[0].path} has been rebuilt since the log was written (its build id is "
                    f"{found[0].build_id or 'missing'}, not {build_id}); run it again, or name "
                    "the old one with --binary"
                )
        if found:
            return found[0]
        cause = "cannot be read as an ELF file" if os.path.lexists(name) else "is missing"
        return f"{name} {cause}; name a copy of it with --binary"


def _given_binary(path: Path) -> Binary:
    if binary := open_binary(path):
        return binary
    raise ValueError(f"{path} {'is not a 64-bit ELF file' if path.exists() else 'does not exist'}")


class _Module:
    def __init__(
        self,
        binary: Binary | None = None,
        problem: str = "",
        has_lines: bool = False,
        llvm: str | None = None,
    ) -> None:
        self.problem = problem
        self._binary = binary
        self._has_lines = has_lines
        self._llvm = llvm
        self._engine: DwarfEngine | LlvmEngine | None = None

    def frames(self, address: int) -> list[Frame]:
        # The debug information of code that the linker has left out lies at address 0.
        if self._binary is None or not self._binary.has_code_at(address):
            return [Frame()]
        frames = self._lines(self._binary, address) or [Frame()]
        # GCC's DWARF has only the bare name of a function with internal linkage.
        symbol = self._binary.symbol_at(address)
        if symbol or not frames[-1].file:
            frames[-1] = replace(frames[-1], function=symbol)
        return frames

    def _lines(self, binary: Binary, address: int) -> list[Frame]:
        while self._has_lines:
            try:
                self._engine = self._engine or (
                    LlvmEngine(binary, self._llvm) if self._llvm else DwarfEngine(binary)
                )
                return self._engine.frames(address)
            except Exception as error:  # on damaged DWARF, pyelftools raises any type
                if not self._llvm:
                    self._has_lines = False
                    self.problem = f"the debug information of {binary.path} is unreadable: {error}"
                self._llvm = self._engine = None
        return []
