"""What the compiler has proved of a program's local variables.

The answers decide which hits of a breakpoint are skipped, so any doubt means no answer.
driver/cuda4cpu_driver/facts/locals.py has the format.
"""

import json
import struct
from collections import defaultdict
from typing import BinaryIO

_SECTION = b".cuda4cpu.locals"
_VERSION = 1
_HEADER = struct.Struct("<I20xQQ24x")  # of a section: its name, offset and size


def read_section(file: BinaryIO) -> bytes:
    """From a program or a library. gdb's Python has no way to a section that is not loaded."""

    def read(offset: int, size: int) -> bytes:
        file.seek(offset)
        return file.read(size)

    magic, start, count, names_at = struct.unpack("<6s34xQ12xHH", read(0, 64).ljust(64))
    if magic != b"\x7fELF\x02\x01" or not count:
        return b""
    sections = list(_HEADER.iter_unpack(read(start, count * _HEADER.size)))
    names = read(*sections[names_at][1:])
    return b"".join(read(*at) for name, *at in sections if names.startswith(_SECTION + b"\0", name))


class Locals:
    def __init__(self, section: bytes) -> None:
        self._found: dict[tuple[bytes, str], list[tuple[int, str]]] = defaultdict(list)
        tables = [json.loads(row) for row in section.split(b"\n") if row]
        if all(table["version"] == _VERSION for table in tables):
            for file, line, name, formula in (row for table in tables for row in table["locals"]):
                self._found[file.encode("latin-1"), name].append((line, formula))

    def formulas(self, file: bytes, name: str, declared: int, reached: int) -> list[str]:
        """One of these is the value, on line `reached`, of a variable. There are none if unsure.

        A template has one for each instance.
        """
        listed = self._found.get((file.rpartition(b"/")[2], name), [])
        rivals = {(line, formula) for line, formula in listed if declared <= line <= reached}
        # On its own line a variable may not have been set yet.
        if declared >= reached or not all(line == declared and text for line, text in rivals):
            return []
        return sorted(formula for _, formula in rivals)
