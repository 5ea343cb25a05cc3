"""An ELF file's identity and symbols, and the search for its separate debug file."""

import os
import struct
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import NoteSection

_SYMBOL = struct.Struct("<IBBHQQ")  # Elf64_Sym; pyelftools takes 50 times as long over a table
_EXECUTABLE = 4  # SHF_EXECINSTR
_FUNCTION_TYPES = (2, 10)  # STT_FUNC, STT_GNU_IFUNC


class Binary:
    """A program, a shared library or a debug file. Raises OSError or ELFError if it is none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.elf = ELFFile(path.open("rb"))
        if self.elf.elfclass != 64 or not self.elf.little_endian:
            raise ELFError("not a 64-bit little-endian file")
        self.has_dwarf = self.elf.has_dwarf_info(strict=True)
        self.has_symbols = self.elf.has_section(".symtab")

    @cached_property
    def build_id(self) -> str:
        """The build id in hexadecimal, or nothing."""
        section = self.elf.get_section_by_name(".note.gnu.build-id")
        notes = section.iter_notes() if isinstance(section, NoteSection) else ()
        return next((str(note["n_desc"]) for note in notes), "")

    def has_code_at(self, address: int) -> bool:
        return any(address in code for code in self._code)

    @cached_property
    def _code(self) -> list[range]:
        headers = (each.header for each in self.elf.iter_sections())
        return [
            range(h.sh_addr, h.sh_addr + h.sh_size) for h in headers if h.sh_flags & _EXECUTABLE
        ]

    def symbol_at(self, address: int) -> str:
        """The mangled name of the function that holds the address, or nothing."""
        functions, names = self._functions
        end = bisect_right(functions, address, key=lambda function: function[0])
        aliases = []
        while end and functions[end - 1][0] <= address < functions[end - 1][1]:
            end -= 1
            start = functions[end][2]
            aliases.append(os.fsdecode(names[start : names.index(b"\0", start)]))
        # Only its alias tells a sanitizer's `malloc` or `read` from one of the user's.
        return min(aliases, key=lambda name: ("interceptor" not in name, len(name)), default="")

    @cached_property
    def _functions(self) -> tuple[list[tuple[int, int, int]], bytes]:
        table = self.elf.get_section_by_name(".symtab" if self.has_symbols else ".dynsym")
        if table is None or table["sh_type"] == "SHT_NOBITS":
            return [], b""
        functions = [
            (address, address + size, name)
            for name, info, _, _, address, size in _SYMBOL.iter_unpack(table.data())
            if info & 0xF in _FUNCTION_TYPES and size
        ]
        return sorted(functions), self.elf.get_section(table["sh_link"]).data()


def open_binary(path: Path) -> Binary | None:
    """The binary at the path, if there is one."""
    try:
        return Binary(path) if path.is_file() else None
    except (OSError, ELFError):
        return None


def by_build_id(build_id: str, debug_dirs: Sequence[Path]) -> Binary | None:
    """The debug file with this build id, in folders laid out like /usr/lib/debug."""
    for folder in debug_dirs if build_id else ():
        found = open_binary(folder / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug")
        if found and found.build_id == build_id:
            return found
    return None


def debug_file(binary: Binary, debug_dirs: Sequence[Path]) -> Binary | None:
    """The file with the binary's DWARF: itself, or a separate one, looked for as gdb does."""
    if binary.has_dwarf:
        return binary
    found = by_build_id(binary.build_id, debug_dirs) or next(_linked(binary, debug_dirs), None)
    return found if found and found.has_dwarf else None


def _linked(binary: Binary, debug_dirs: Sequence[Path]) -> Iterator[Binary]:
    link = binary.elf.get_dwarf_link()
    if link is None:
        return
    home = binary.path.resolve().parent
    mirrors = [folder / home.relative_to("/") for folder in debug_dirs]
    for folder in (home, home / ".debug", *mirrors, *debug_dirs):
        found = open_binary(folder / os.fsdecode(link.filename))
        if found and zlib.crc32(found.path.read_bytes()) == link.checksum:
            yield found
