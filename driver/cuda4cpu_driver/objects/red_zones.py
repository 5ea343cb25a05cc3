"""Leaves room on both sides of each __shared__, __device__ and __constant__ variable.

No sanitizer guards thread-local variables, and Valgrind guards no variable at all. So each one is
compiled into a section of its own, which is grown here in the object file; its declaration and its
debug information stay as they are. The runtime then forbids the room (cuda4cpu/red_zones.h).
"""

import re
import struct
from collections import Counter, defaultdict
from typing import NamedTuple

from .object_file import STT_TLS, ObjectFile, Symbol

WIDTH = 1024  # bytes: more than a row of most two-dimensional tiles

_DEVICE_VARIABLE = re.compile(rb'::cuda4cpu::Variable \w+\{[^"\n]+"([^"\n]+)".*?(__cuda_zone_\d+)')
_SHARED_WIDTH = b"shared_red_zone"
_MANGLED_PART = re.compile(rb"(?:^_ZN?)?(?:L|(B))?(\d+)")
_STB_STRONG = (0, 1)  # local and global


class Listed(NamedTuple):
    """What a rewritten source lists with the runtime."""

    shared: bool
    device: dict[bytes, bytes]  # each variable's unqualified name, by the name of its width

    @classmethod
    def of(cls, translation: bytes) -> "Listed":
        found = _DEVICE_VARIABLE.findall(translation)
        device = {width: label.rpartition(b":")[2].strip() for label, width in found}
        return cls(b"__cuda_shared_" in translation, device)


def add_red_zones(content: bytes, listed: Listed) -> bytes:
    """The object file with red zones, and with their widths stored for the runtime.

    There are none with link-time optimization. Nor has a device variable any if it has its own
    section or assembler name, or if it is inline or weak, so that another file's copy may win.
    """
    if not ObjectFile.is_one(content):
        return content
    file = ObjectFile(content)
    # An alias is no second occupant.
    occupants = Counter(at for at, _ in {(each.section, each.value) for _, each in file.variables})
    by_name = _by_unqualified_name(file)
    # This takes in other variables, to which room does no harm: the program's own thread_local
    # ones, and those that share a device variable's name.
    groups = {_SHARED_WIDTH: [each for _, each in file.variables if each.info & 0xF == STT_TLS]}
    for width, name in listed.device.items():
        strong = {each.section for each in by_name[name] if each.info >> 4 in _STB_STRONG}
        groups[width] = by_name[name] if all(s.section in strong for s in by_name[name]) else []

    sections = set()
    for width_name, symbols in groups.items():
        own = {symbol.section for symbol in symbols}
        if own and all(occupants[at] == 1 and file.is_for_data(at) for at in own):
            sections |= own
            for variable in by_name[width_name]:
                place = file.sections[variable.section].offset + variable.value
                struct.pack_into("<i", file.content, place, WIDTH)
    if sections:
        file.grow({index: max(WIDTH, file.sections[index].alignment) for index in sections})
    return bytes(file.content)


def _by_unqualified_name(file: ObjectFile) -> dict[bytes, list[Symbol]]:
    """The variables at namespace scope, whose mangled names are a row of counted words."""
    found = defaultdict(list)
    for symbol_name, symbol in file.variables:
        name, at = symbol_name, 0
        while symbol_name.startswith(b"_Z") and (part := _MANGLED_PART.match(symbol_name, at)):
            at = part.end() + int(part[2])
            if not part[1]:  # an ABI tag follows the name
                name = symbol_name[part.end() : at]
        found[name].append(symbol)
    return found
