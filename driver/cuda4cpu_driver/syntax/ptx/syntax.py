"""Splits PTX text into statements, and names PTX's types."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

NAME = r"[%$A-Za-z_][\w$]*"

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_STATEMENT = re.compile(
    rf"""\s*(?: (?P<brace>[{{}};])
              | (?P<label>{NAME}) \s* :(?!:)
              | (?: @ \s* (?P<guard>!?\s*%?[\w$]+) \s* )?
                (?P<name>\.?\w+ (?:\s*\.\w+|::\w+)*) (?P<operands>[^;]*) (?:;|\Z) )""",
    re.VERBOSE | re.ASCII,
)
_OPERAND = re.compile(r"(?:\{[^}]*\}|\[[^\]]*\]|[^,])+")


class Unsupported(Exception):
    """The text, if any, says which part of the instruction is at fault."""


class Type(NamedTuple):
    name: str
    bits: int
    cxx: str  # the 16-bit floats are kept as their bits

    @property
    def is_float(self) -> bool:
        return "f" in self.name

    @property
    def is_narrow(self) -> bool:
        return "f16" in self.name

    @property
    def is_pair(self) -> bool:
        return self.name.endswith("x2")

    @property
    def format(self) -> str:
        """Of a 16-bit float."""
        return "$BFloat16" if self.name.startswith("b") else "$Binary16"

    @property
    def raw(self) -> "Type":
        """The unsigned type that holds the same bits."""
        return TYPES.get(f"u{self.bits}", self)


_WIDTHS = (8, 16, 32, 64)
TYPES = {
    name: Type(name, bits, cxx)
    for name, bits, cxx in (
        *((f"{kind}{bits}", bits, f"$u{bits}") for kind in "bu" for bits in _WIDTHS),
        *((f"s{bits}", bits, f"$s{bits}") for bits in _WIDTHS),
        *((name, 16, "$u16") for name in ("f16", "bf16")),
        *((name, 32, "$u32") for name in ("f16x2", "bf16x2", "tf32")),
        ("f32", 32, "float"),
        ("f64", 64, "double"),
        ("pred", 1, "bool"),
    )
}
U32, U64, PREDICATE = TYPES["u32"], TYPES["u64"], TYPES["pred"]


class Label(NamedTuple):
    name: str


class Instruction:
    """Its translator takes the modifiers that it understands. Any that is left refuses it."""

    def __init__(self, guard: str, name: str, operands: str) -> None:
        self.guard = guard
        self.name = re.sub(r"\s", "", name)
        self.opcode, *self.modifiers = self.name.split(".")
        self.operands = split_operands(operands)

    def take(self, choices: Collection[str]) -> str:
        """Removes the first modifier that is one of these, if any is."""
        found = next((each for each in self.modifiers if each in choices), "")
        if found:
            self.modifiers.remove(found)
        return found

    def flag(self, modifier: str) -> bool:
        return bool(self.take([modifier]))

    def need(self, choices: Collection[str]) -> str:
        if found := self.take(choices):
            return found
        raise Unsupported

    def type(self) -> Type:
        return TYPES[self.need(TYPES)]

    def ignore(self, pattern: str) -> None:
        self.modifiers = [each for each in self.modifiers if not re.fullmatch(pattern, each)]

    def expect(self, least: int, most: int = 0) -> list[str]:
        """The operands, with "" for the optional ones that are absent."""
        most = max(least, most)
        if not least <= len(self.operands) <= most:
            raise Unsupported(f"with {len(self.operands)} operands")
        return self.operands + [""] * (most - len(self.operands))


def split_operands(text: str) -> list[str]:
    return [operand.strip() for operand in _OPERAND.findall(text.strip())]


def elements(operand: str) -> list[str]:
    """The registers of a vector; a scalar is its own only one."""
    return split_operands(operand[1:-1]) if operand.startswith("{") else [operand]


def statements(text: str) -> Iterator[str | Label | Instruction]:
    """A string is a brace."""
    text = _COMMENT.sub(" ", text).replace("%%", "%").replace("%=", "").rstrip()
    at = 0
    while at < len(text):
        found = _STATEMENT.match(text, at)
        if not found:
            raise Unsupported(f"cannot read '{text[at:].split()[0]}' as PTX")
        at = found.end()
        if found["label"]:
            yield Label(found["label"])
        elif found["name"]:
            yield Instruction(found["guard"] or "", found["name"], found["operands"])
        elif found["brace"] != ";":
            yield found["brace"]
