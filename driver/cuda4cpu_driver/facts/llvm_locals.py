"""Finds the formulas of local variables in clang's IR."""

import re
from collections import Counter
from collections.abc import Iterator

from .llvm import unescape
from .locals import BUILTINS, Local, operation

_VALUE = r"""%(?:[-\w$.]+|"[^"]*")"""
_OPERAND = rf"{_VALUE}|-?\d+"
_WIDE = r"i(?:32|64)"
_NODE = re.compile(r"(?m)^!(\d+) = (?:distinct )?!DI(LocalVariable|File|DerivedType)\((.*)\)$")
_FIELD = re.compile(r'(\w+): (?:"([^"]*)"|!?(\w+))')
_DECLARE = re.compile(rf"dbg[._]declare\((?:metadata )?ptr ({_VALUE}), (?:metadata )?!(\d+)")
_STORE = re.compile(rf" +store {_WIDE} ({_OPERAND}), ptr ({_VALUE}),")
_LOAD = re.compile(rf" +({_VALUE}) = load {_WIDE}, ptr ({_VALUE}),")
_CAST = re.compile(rf" +({_VALUE}) = (?:[sz]ext|trunc)[a-z ]* {_WIDE} ({_OPERAND}) to {_WIDE}\b")
_ARITHMETIC = re.compile(rf" +({_VALUE}) = (\w+)[a-z ]* {_WIDE} ({_OPERAND}), ({_OPERAND})")
# Under UBSan, signed arithmetic gives a pair: the result, and whether it has overflowed.
_CHECKED = re.compile(
    rf" +({_VALUE}) = call .*@llvm\.s(\w+)\.with\.overflow\S*"
    rf"\({_WIDE} ({_OPERAND}), {_WIDE} ({_OPERAND})"
)
_RESULT = re.compile(rf" +({_VALUE}) = extractvalue {{ {_WIDE}, i1 }} ({_VALUE}), 0")
_BUILTIN = re.compile(
    rf" +({_VALUE}) = call .*@llvm\.threadlocal\.address\S*\(ptr [^@]*@({'|'.join(BUILTINS)})\)"
)
_MEMBER = re.compile(
    rf" +({_VALUE}) = getelementptr [a-z ]*%struct\.\w+, ptr ({_VALUE}), i32 0, i32 ([012])\b"
)
_OPERATORS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "shl": "<<", "ashr": ">>"}
_OPERATORS |= {"lshr": ">>", "sdiv": "/", "udiv": "/", "srem": "%", "urem": "%"}

_Nodes = dict[str, dict[str, str]]


def _set_once(rows: list[str], constants: set[str], slots: set[str]) -> set[str]:
    stores: Counter[str] = Counter()
    escapes: set[str] = set()
    for row in rows:
        if store := _STORE.match(row):
            stores[store[2]] += 1
        elif not re.search(r"= (?:load|alloca) |@llvm\.lifetime\.|dbg[._]declare", row):
            escapes.update(re.findall(_VALUE, row))
    return {each for each in slots if stores[each] == 1 and each not in escapes - constants}


def _formulas(rows: list[str], once: set[str]) -> dict[str, str]:
    """What the slots hold."""
    values: dict[str, str] = {}
    contents: dict[str, str] = {}
    builtins: dict[str, str] = {}

    def operand(text: str) -> str:
        return values.get(text, "") if text.startswith("%") else text

    for row in rows:
        if (found := _STORE.match(row)) and found[2] in once:
            contents[found[2]] = operand(found[1])
        elif found := _LOAD.match(row):
            values[found[1]] = contents.get(found[2], "")
        elif found := _CAST.match(row) or _RESULT.match(row):
            values[found[1]] = operand(found[2])
        elif (found := _CHECKED.match(row) or _ARITHMETIC.match(row)) and found[2] in _OPERATORS:
            values[found[1]] = operation(operand(found[3]), _OPERATORS[found[2]], operand(found[4]))
        elif found := _BUILTIN.match(row):
            builtins[found[1]] = found[2]
        elif (found := _MEMBER.match(row)) and found[2] in builtins:
            contents[found[1]] = f"{builtins[found[2]]}.{'xyz'[int(found[3])]}"
    return contents


def _locals_of(function: str, nodes: _Nodes) -> Iterator[Local]:
    declared = {slot: nodes.get(node, {}) for slot, node in _DECLARE.findall(function)}
    variables = {
        slot: each for slot, each in declared.items() if {"name", "file", "line"} <= each.keys()
    }
    constants = {
        slot
        for slot, each in variables.items()
        if nodes.get(each.get("type", ""), {}).get("tag") == "DW_TAG_const_type"
    }
    rows = function.split("\n") if variables else []
    formulas = _formulas(rows, _set_once(rows, constants, set(variables)))
    for slot, each in variables.items():
        if "arg" not in each:
            file = unescape(nodes[each["file"]]["filename"]).rpartition("/")[2]
            yield Local(file, int(each["line"]), unescape(each["name"]), formulas.get(slot, ""))


def locals_in(code: str) -> Iterator[Local]:
    nodes = {
        number: {key: text or word for key, text, word in _FIELD.findall(fields)}
        for number, _, fields in _NODE.findall(code)
    }
    for function in code.split("\ndefine ")[1:]:
        yield from _locals_of(function.partition("\n}\n")[0], nodes)
