"""Pretty-printers for CUDA's vector types, small floats, error codes and cooperative groups."""

import re
import struct
from collections.abc import Callable

import gdb

from .model.coordinates import count, runs

_VECTOR = re.compile(
    r"dim3|(?:u?(?:char|short|int|long|longlong)|float|double)[1-4](?:_16a|_32a)?"
    r"|__half2|__nv_bfloat162"
)
_GROUP = re.compile(
    r"cooperative_groups::(?:(?:thread|grid|coalesced)_group|thread_block(?:_tile<.*>)?)"
)


def _float8(bits: int, fraction_bits: int, bias: int) -> float:
    exponent, fraction = divmod(bits & 0x7F, 1 << fraction_bits)
    whole = fraction + (1 << fraction_bits if exponent else 0)
    return (-1.0 if bits & 0x80 else 1.0) * whole * 2.0 ** (max(exponent, 1) - bias - fraction_bits)


def _half(bits: int) -> float:
    return float(struct.unpack("<e", struct.pack("<H", bits))[0])


_FLOATS: dict[str, Callable[[int], float]] = {
    "__half": _half,
    "__nv_bfloat16": lambda bits: float(struct.unpack("<f", struct.pack("<I", bits << 16))[0]),
    "__nv_fp8_e5m2": lambda bits: _half(bits << 8),
    "__nv_fp8_e4m3": lambda bits: float("nan") if bits & 0x7F == 0x7F else _float8(bits, 3, 7),
}


def _members(value: gdb.Value) -> list[gdb.Value]:
    found = []
    for field in value.type.strip_typedefs().fields():
        if field.is_base_class:
            found += _members(value[field])
        elif hasattr(field, "bitpos"):
            found.append(value[field])
    return found


def as_number(value: gdb.Value) -> float | None:
    """The value of an integer or a float of any size."""
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    kind = value.type.strip_typedefs()
    if kind.tag in _FLOATS:
        return _FLOATS[kind.tag](int(_members(value)[0]))
    if kind.code == gdb.TYPE_CODE_FLT:
        return float(value)
    return float(int(value)) if kind.code in (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR) else None


def _number(value: gdb.Value) -> str:
    """The components of a char4 are numbers, not characters."""
    if value.type.strip_typedefs().code == gdb.TYPE_CODE_INT and value.type.sizeof == 1:
        return str(value + 0)
    return value.format_string()


def _group(members: gdb.Value) -> str:
    """Reads a cuda4cpu::groups::Members."""
    kind = str(members["kind"]).rpartition("::")[2]
    if kind not in ("lanes", "warps"):
        return {"grid": "grid", "block": "thread block"}.get(kind, "not initialized")
    size = count(int(members["count"]), "thread")
    text = f"group {int(members['number'])} of {int(members['siblings'])}, with {size}"
    if kind == "warps":
        return text
    mask = int(members["mask"])
    spans = runs(lane for lane in range(mask.bit_length()) if mask >> lane & 1)
    lanes = ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
    return f"{text} (lanes {lanes})"


def _text(value: gdb.Value, name: str) -> str:
    if name == "cudaError":
        return f"{value.format_string(raw=True)} ({int(value)})"
    parts = _members(value)
    if any(part.is_optimized_out for part in parts):
        return value.format_string(raw=True)
    if _GROUP.fullmatch(name):
        return _group(parts[0])
    if name in _FLOATS:
        return f"{_FLOATS[name](int(parts[0])):.5g}"
    return f"({', '.join(map(_number, parts))})"


class _Printer:
    def __init__(self, value: gdb.Value, name: str) -> None:
        self._value, self._name = value, name

    def to_string(self) -> str:
        return _text(self._value, self._name)


class Lookup:
    name = "cuda4cpu"
    enabled = True

    def __call__(self, value: gdb.Value) -> _Printer | None:
        name = value.type.strip_typedefs().tag or ""
        known = name in _FLOATS or name == "cudaError" or _VECTOR.fullmatch(name)
        return _Printer(value, name) if known or _GROUP.fullmatch(name) else None
