"""Works out a condition's gate, with what the compiler has said of its names."""

import contextlib
import functools
import itertools
import struct
from collections.abc import Iterator
from pathlib import Path

import gdb

from . import text
from .model import gates
from .model.gates import UNKNOWN, Steps
from .model.locals import Locals, read_section

_MOST_INSTANCES = 16  # of a condition, where its variables have several formulas
_sections: dict[gdb.Objfile, bytes] = {}
_parsed = functools.lru_cache(maxsize=16)(Locals)


def read_locals() -> None:
    """As each file is loaded, since it may be rebuilt while its process lives."""
    for objfile in [each for each in _sections if not each.is_valid()]:
        del _sections[objfile]
    for objfile in set(gdb.objfiles()) - _sections.keys():
        _sections[objfile] = b""
        path = Path(text.path(lambda: objfile.filename))  # noqa: B023
        with contextlib.suppress(OSError, LookupError, struct.error), path.open("rb") as file:
            _sections[objfile] = read_section(file)


class _Scope:
    """The names of one block, as they stand when `line` is reached."""

    def __init__(self, block: gdb.Block, line: int, warp_size: int) -> None:
        self._block, self._line, self._warp_size = block, line, warp_size

    def compile(self, tokens: list[str]) -> Iterator[Steps]:
        """A gate for each way in which the variables may have been set."""
        meanings: dict[str, list[Steps]] = {}

        def note(name: str) -> Steps:
            meanings[name] = self._resolve(name) or [UNKNOWN]
            return UNKNOWN

        gates.compile_gate(tokens, note, self._warp_size)
        ways = list(itertools.islice(itertools.product(*meanings.values()), _MOST_INSTANCES + 1))
        if len(ways) > _MOST_INSTANCES:
            ways = [tuple(UNKNOWN if steps[1:] else steps[0] for steps in meanings.values())]
        for way in ways:
            chosen = dict(zip(meanings, way, strict=True))
            yield gates.compile_gate(tokens, chosen.__getitem__, self._warp_size)

    def _resolve(self, name: str) -> list[Steps]:
        if name.startswith("$"):
            return []
        symbol, is_member = gdb.lookup_symbol(name.partition(".")[0], self._block)
        if is_member:
            return []
        if "." in name:
            is_users = symbol and (symbol.needs_frame or symbol.name not in gates.BUILTINS)
            return [] if is_users else [gates.builtin(name)]
        if name == "warpSize" and not (symbol and symbol.needs_frame):
            return [gates.constant(self._warp_size)]
        if not symbol or not symbol.type:
            return []
        kind = symbol.type.strip_typedefs()
        if kind.code not in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_ENUM) or kind.sizeof < 4:
            return []
        if symbol.is_constant:
            return [gates.constant(int(symbol.value()))]
        return self._formulas(symbol)

    def _formulas(self, symbol: gdb.Symbol) -> list[Steps]:
        if symbol.is_argument or not symbol.needs_frame:
            return []
        objfile = symbol.symtab.objfile
        known = _parsed(_sections.get(objfile.owner or objfile, b""))
        file = bytes(Path(text.path(lambda: symbol.symtab.filename)))
        return [
            gates.compile_gate(gates.tokenize(formula), gates.builtin, self._warp_size)
            for formula in known.formulas(file, symbol.name, symbol.line, self._line)
        ]


def gate_for(condition: str, addresses: list[int], warp_size: int) -> Steps:
    """Open for every thread that can meet the condition at one of the addresses."""
    tokens = gates.tokenize(condition)
    found: dict[Steps, None] = {}
    for address in addresses:
        if block := gdb.block_for_pc(address):
            scope = _Scope(block, gdb.find_pc_line(address).line, warp_size)
            found |= dict.fromkeys(scope.compile(tokens))
        else:
            found[gates.compile_gate(tokens, gates.builtin, warp_size)] = None
    steps, *others = found or [UNKNOWN]
    for other in others:
        steps = gates.combine("||", steps, other)
    return steps
