"""Edits a relocatable ELF file.

This uses `struct` and not pyelftools, which cannot write and is slow to import.
"""

import re
import struct
from typing import NamedTuple

_ASAN_GRANULE = 8  # it can forbid the end of such a unit, but not the start
_MOST_SECTIONS = 65279
_ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_SECTION = struct.Struct("<IIQQQQIIQQ")
_SYMBOL = struct.Struct("<IBBHQQ")
_SHT_PROGBITS, _SHT_SYMTAB, _SHT_RELA, _SHT_NOBITS = 1, 2, 4, 8
_STT_OBJECT, _STT_SECTION, STT_TLS = 1, 3, 6
_OWN_SECTION = re.compile(rb"\.l?(?:tbss|tdata|bss|data|rodata)\.")


class _Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    name: int
    info: int
    other: int
    section: int
    value: int
    size: int


class ObjectFile:
    def __init__(self, content: bytes) -> None:
        self.content = bytearray(content)
        (self._headers,) = struct.unpack_from("<Q", content, 40)
        # The count reads 0 past 65,279 sections, and such a file is then left alone.
        count, self._section_names = struct.unpack_from("<HH", content, 60)
        table = content[self._headers : self._headers + count * _SECTION.size]
        self.sections = list(map(_Section._make, _SECTION.iter_unpack(table)))
        self._table = next((each for each in self.sections if each.type == _SHT_SYMTAB), None)
        self._symbols: list[Symbol] = []
        self.variables: list[tuple[bytes, Symbol]] = []
        if self._table:
            self._symbols = list(map(Symbol._make, _SYMBOL.iter_unpack(self._data(self._table))))
            self.variables = [
                (self._text(self._table.link, symbol.name), symbol)
                for symbol in self._symbols
                if symbol.info & 0xF in (_STT_OBJECT, STT_TLS) and 0 < symbol.section < count
            ]

    @staticmethod
    def is_one(content: bytes) -> bool:
        """Whether it is of the only kind that can be edited."""
        return content.startswith(_ELF64_LITTLE_ENDIAN)

    def rename_imports(self, names: dict[bytes, bytes]) -> None:
        """Renames symbols that the file uses but does not define."""
        if not self._table:
            return
        strings = self.sections[self._table.link]
        text = self._data(strings)
        for number, symbol in enumerate(self._symbols):
            if not symbol.section and (new := names.get(self._text(self._table.link, symbol.name))):
                place = self._table.offset + number * _SYMBOL.size
                _SYMBOL.pack_into(self.content, place, *symbol._replace(name=len(text)))
                text += new + b"\0"
        if len(text) > strings.size:
            moved = strings._replace(offset=len(self.content), size=len(text))
            self.content += text
            _SECTION.pack_into(
                self.content, self._headers + self._table.link * _SECTION.size, *moved
            )

    def with_section(self, name: bytes, data: bytes) -> bytes:
        """The file with one more section, which is not loaded."""
        if not 0 < len(self.sections) < _MOST_SECTIONS:
            return bytes(self.content)
        sections, content = [*self.sections], bytes(self.content)
        names = sections[self._section_names]
        text = self._data(names) + name + b"\0"
        sections[self._section_names] = names._replace(offset=len(content), size=len(text))
        start = len(content) + len(text)
        sections.append(_Section(names.size, _SHT_PROGBITS, 0, 0, start, len(data), 0, 0, 1, 0))
        result = bytearray(content + text + data + bytes(-(start + len(data)) % 8))
        struct.pack_into("<Q", result, 40, len(result))
        struct.pack_into("<H", result, 60, len(sections))
        return bytes(result) + b"".join(_SECTION.pack(*each) for each in sections)

    def is_for_data(self, index: int) -> bool:
        """Whether the section is one that -fdata-sections makes."""
        return bool(_OWN_SECTION.match(self._text(self._section_names, self.sections[index].name)))

    def grow(self, widths: dict[int, int]) -> None:
        """Puts so many bytes before and after the contents of each of these sections."""
        self._move_relocations(widths, self._move_symbols(widths))
        for index, width in widths.items():
            section = self.sections[index]
            alignment = max(section.alignment, _ASAN_GRANULE)
            if section.type != _SHT_NOBITS:
                data = self._data(section)
                self.content += bytes(-len(self.content) % alignment)
                section = section._replace(offset=len(self.content))
                self.content += bytes(width) + data + bytes(width)
            section = section._replace(size=section.size + 2 * width, alignment=alignment)
            _SECTION.pack_into(self.content, self._headers + index * _SECTION.size, *section)

    def _move_symbols(self, widths: dict[int, int]) -> dict[int, int]:
        """Returns the widths by the symbols that stand for whole sections, which cannot move."""
        assert self._table
        fixed = {}
        for number, symbol in enumerate(self._symbols):
            if width := widths.get(symbol.section):
                if symbol.info & 0xF == _STT_SECTION:
                    fixed[number] = width
                else:
                    place = self._table.offset + number * _SYMBOL.size
                    moved = symbol._replace(value=symbol.value + width)
                    _SYMBOL.pack_into(self.content, place, *moved)
        return fixed

    def _move_relocations(self, widths: dict[int, int], fixed: dict[int, int]) -> None:
        for section in self.sections:
            if section.type != _SHT_RELA:
                continue
            span = slice(section.offset, section.offset + section.size)
            # Each relocation is three words: its place, its symbol and type, and its addend.
            with memoryview(self.content)[span].cast("q") as words:
                if section.info in widths:
                    for at in range(0, len(words), 3):
                        words[at] += widths[section.info]
                for number, word in enumerate(words[1::3].tolist() if fixed else ()):
                    if word >> 32 in fixed:
                        words[3 * number + 2] += fixed[word >> 32]

    def _data(self, section: _Section) -> bytes:
        return bytes(self.content[section.offset : section.offset + section.size])

    def _text(self, table: int, offset: int) -> bytes:
        start = self.sections[table].offset + offset
        return bytes(self.content[start : self.content.index(0, start)])
