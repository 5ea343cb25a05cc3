"""What refers to what in an object with a section for each function and variable."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from functools import cache

from .elf import ALLOC, EXCLUDE, EXECUTE, LOCAL, OBJECT, SECTION, TLS, ObjectFile, Section, Symbol

_OWN_SECTION = re.compile(r"\.l?(?:tbss|tdata|bss|data|rodata)\.(?!str\d|cst\d)")


class Graph:
    def __init__(self, file: ObjectFile) -> None:
        self.file = file
        self.defined = {symbol.name: symbol for symbol in file.definitions()}
        self.variables = [each for each in file.definitions() if each.kind in (OBJECT, TLS)]
        self.occupants: dict[Section | None, list[Symbol]] = defaultdict(list)
        for symbol in self.variables:
            self.occupants[symbol.section].append(symbol)
        self.uses = cache(self._uses)

    def _uses(self, section: Section) -> list[Symbol]:
        return [self.file.symbols[number] for number in set(section.targets())]

    def reach(
        self, roots: Iterable[Section | None], borders: Container[Section | None] = ()
    ) -> set[Section]:
        """The roots, and all that they lead to without entering a border."""
        found = set(filter(None, roots))
        waiting = list(found)
        while waiting:
            for symbol in self.uses(waiting.pop()):
                if (section := symbol.section) and section not in found and section not in borders:
                    found.add(section)
                    waiting.append(section)
        return found

    def imports(self, sections: Iterable[Section]) -> set[Symbol]:
        return {each for section in sections for each in self.uses(section) if each.is_import}

    def own_section(self, variable: Symbol) -> Section | None:
        """The variable's section, if -fdata-sections has given it one to itself."""
        section = variable.section
        is_alone = all(each.value == variable.value for each in self.occupants[section])
        return section if section and is_alone and _OWN_SECTION.match(section.name) else None

    def redirect(self, sections: Iterable[Section], moves: dict[Symbol, Symbol]) -> None:
        """Makes these sections refer to other variables, in place of the file's own."""
        by_section = {self.own_section(old): old for old in moves}
        changes = {old.number: (new.number, 0) for old, new in moves.items()}
        for symbol in self.file.symbols if moves else ():
            if symbol.section and (old := by_section.get(symbol.section)):
                changes[symbol.number] = moves[old].number, symbol.value - old.value
        for section in sections if moves else ():
            words = section.relocations
            if not changes.keys().isdisjoint(targets := section.targets()):
                for at, target in enumerate(targets):
                    if target in changes:
                        number, shift = changes[target]
                        words[3 * at + 1] = number << 32 | words[3 * at + 1] & 0xFFFFFFFF
                        words[3 * at + 2] += shift
        self.uses.cache_clear()

    def debug_sections(self) -> list[Section]:
        return [section for section in self.file.sections if not section.flags & ALLOC]

    def leave_group(self, symbol: Symbol) -> None:
        """From now on the linker keeps this copy of an inline function or variable."""
        if group := symbol.section and symbol.section.group:
            for section in self.file.sections:
                if section.group is group:
                    section.group = None

    def discard(self, sections: set[Section]) -> None:
        """The linker leaves them out, with their unwinding tables and debug information."""
        for section in sections:
            # `ld -r` joins the sections of one name.
            section.name = ".cuda4cpu.unused" + ".text" * bool(section.flags & EXECUTE)
            section.flags = section.flags & (ALLOC | EXECUTE) | EXCLUDE
            section.link = None
            del section.relocations[:]
        for symbol in self.file.symbols:
            if symbol.section in sections and symbol.kind != SECTION:
                symbol.name, symbol.bind, symbol.kind = "", LOCAL, 0
