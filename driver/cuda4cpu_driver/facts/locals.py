"""The local variables that are set once, from the built-ins, and what they are set to.

The debugger filters a condition on such a variable by its formula. An object lists its locals in a
section, as one line of JSON; gdb/cuda4cpu_gdb/model/locals.py reads it.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

SECTION = ".cuda4cpu.locals"
VERSION = 1
BUILTINS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
_LONGEST_FORMULA = 1000


class Local(NamedTuple):
    """`formula` is C, and holds while every step of it lies in [0, INT32_MAX].

    Variables without one are listed too: another instance of a template may have one on that line.
    """

    file: str  # without its folder, as Latin-1
    line: int  # where it is first used, which for most is where it is declared
    name: str
    formula: str


def operation(left: str, operator: str, right: str) -> str:
    """The formula, or nothing if an operand has none."""
    if not (left and right) or len(left) + len(right) > _LONGEST_FORMULA:
        return ""
    if operator == "+" and right.startswith("-"):
        operator, right = "-", right[1:]
    return f"({left} {operator} {right})"


def encode(found: Iterable[Local]) -> bytes:
    return json.dumps({"version": VERSION, "locals": sorted(set(found))}).encode() + b"\n"
