"""Leaves room on both sides of each __shared__, __device__ and __constant__ variable.

No sanitizer guards thread-local variables, and Valgrind guards no variable at all. So each one is
compiled into a section of its own, which is grown here; its declaration and its debug information
stay as they are. The runtime then forbids the room.
"""

from .elf import NOBITS, SECTION, ObjectFile, Section

WIDTH = 1024  # bytes: more than a row of most two-dimensional tiles
_ASAN_GRANULE = 8  # it can forbid the end of such a unit, but not the start


def add_red_zones(file: ObjectFile, sections: set[Section]) -> None:
    if not sections:
        return
    widths = {section: max(WIDTH, section.alignment) for section in sections}
    # A symbol that stands for a whole section cannot move, so its addends do.
    fixed = {}
    for symbol in file.symbols:
        if symbol.section and (width := widths.get(symbol.section)):
            if symbol.kind == SECTION:
                fixed[symbol.number] = width
            else:
                symbol.value += width
    for section in file.sections:
        if not fixed.keys().isdisjoint(targets := section.targets()):
            for at, target in enumerate(targets):
                section.relocations[3 * at + 2] += fixed.get(target, 0)
    for section, width in widths.items():
        for at in range(0, len(section.relocations), 3):
            section.relocations[at] += width
        if section.kind != NOBITS:
            section.data = bytes(width) + section.data + bytes(width)
        section.size += 2 * width
        section.alignment = max(section.alignment, _ASAN_GRANULE)
