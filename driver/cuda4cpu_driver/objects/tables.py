"""Writes the tables by which a source lists its contents; cuda4cpu/tables.h has the layout."""

import struct
from collections.abc import Sequence

from .elf import (
    ALLOC,
    HIDDEN,
    LOCAL,
    OBJECT,
    PROGBITS,
    WEAK,
    WRITE,
    ObjectFile,
    Section,
    Symbol,
)

# A word is a number, the address of a symbol, or that of a string.
Row = Sequence[int | Symbol | str]


def add_tables(file: ObjectFile, name: str, tables: Sequence[Sequence[Row]]) -> Symbol:
    """The symbol stands for the address and the length of each table."""
    section = Section(".data.cuda4cpu_tables", PROGBITS, ALLOC | WRITE, b"", 8)
    file.sections.append(section)
    start = file.add(Symbol("", LOCAL, 0, section))
    symbol = file.add(Symbol(name, WEAK, OBJECT, section))
    symbol.visibility = HIDDEN

    words: list[int | Symbol | str] = [0, 0] * len(tables)
    for number, rows in enumerate(tables):
        file.add_pointer(section, 16 * number, start, 8 * len(words))
        words[2 * number + 1] = len(rows)
        words += [word for row in rows for word in row]
    data = bytearray(8 * len(words))
    for at, word in enumerate(words):
        if isinstance(word, int):
            struct.pack_into("<Q", data, 8 * at, word)
        elif isinstance(word, Symbol):
            file.add_pointer(section, 8 * at, word)
        else:
            file.add_pointer(section, 8 * at, start, len(data))
            data += word.encode("latin-1") + b"\0"
    section.data, section.size = bytes(data), len(data)
    return symbol
