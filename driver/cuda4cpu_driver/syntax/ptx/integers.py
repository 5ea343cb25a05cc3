"""The integer, bit and video instructions."""

import re

from .operands import Operands
from .syntax import TYPES, U32, Instruction, Type, Unsupported

_PERMUTE_MODES = {
    "f4e": (0x3210, 0x4321, 0x5432, 0x6543),
    "b4e": (0x5670, 0x6701, 0x7012, 0x0123),
    "rc8": (0x0000, 0x1111, 0x2222, 0x3333),
    "ecl": (0x3210, 0x3211, 0x3222, 0x3333),
    "ecr": (0x0000, 0x1110, 0x2210, 0x3210),
    "rc16": (0x1010, 0x3232, 0x1010, 0x3232),
}
_COUNTS = {"wrap": "({} & 31)", "clamp": "$lesser({}, 32u)"}
_TERMS = {
    "add": ("TUU", "{a}, {b}"),
    "mad.lo": ("TXXU", "$Bits<{T}>({a} * {b}), {c}"),
    "mad.hi": ("TTTU", "$Bits<{T}>($high_product({a}, {b})), {c}"),
    "sub": ("TUU", "{a}, {b}"),
}


def _with_carry(name: str, reads: bool, writes: bool) -> tuple[str, tuple[str, str]]:
    signature, terms = _TERMS[name]
    function = f"$chain<{int(name == 'sub')}, {int(reads)}, {int(writes)}>({terms})"
    return name[:3] + "c" * reads + name[3:] + ".cc" * writes, (signature, function)


# The letters give the types of the result and the operands: T is the instruction's own, U that one
# unsigned, X that one extended to 64 unsigned bits (so that sums wrap), W twice as wide, u is .u32
# and s is .s32.
FORMULAS: dict[str, tuple[str, str]] = {
    "add": ("TXX", "{a} + {b}"),
    "sub": ("TXX", "{a} - {b}"),
    "add.sat": ("sss", "$saturated<int>(0ll + {a} + {b})"),
    "sub.sat": ("sss", "$saturated<int>(0ll + {a} - {b})"),
    "mul.lo": ("TXX", "{a} * {b}"),
    "mul.hi": ("TTT", "$high_product({a}, {b})"),
    "mul.wide": ("WXX", "{a} * {b}"),
    "mad.lo": ("TXXX", "{a} * {b} + {c}"),
    "mad.hi": ("TTTX", "$high_product({a}, {b}) + {c}"),
    "mad.hi.sat": ("ssss", "$saturated<int>(0ll + $high_product({a}, {b}) + {c})"),
    "mad.wide": ("WXXW", "{a} * {b} + {c}"),
    "mul24.lo": ("TTT", "$product_24({a}, {b})"),
    "mul24.hi": ("TTT", "$product_24({a}, {b}) >> 16"),
    "mad24.lo": ("TTTX", "$product_24({a}, {b}) + {c}"),
    "mad24.hi": ("TTTX", "($product_24({a}, {b}) >> 16) + {c}"),
    "sad": ("TTTX", "{c} + $greater({a}, {b}) - $lesser({a}, {b})"),
    "div": ("TTT", "{b} ? __int128_t({a}) / {b} : -1"),
    "rem": ("TTT", "{b} ? __int128_t({a}) % {b} : -1"),
    "abs": ("TT", "{a} < 0 ? 0ull - {a} : {a}"),
    "neg": ("TX", "0 - {a}"),
    "min": ("TTT", "$lesser({a}, {b})"),
    "max": ("TTT", "$greater({a}, {b})"),
    "min.relu": ("sss", "$greater($lesser({a}, {b}), 0)"),
    "max.relu": ("sss", "$greater($greater({a}, {b}), 0)"),
    "and": ("TXX", "{a} & {b}"),
    "or": ("TXX", "{a} | {b}"),
    "xor": ("TXX", "{a} ^ {b}"),
    "not": ("TX", "~{a}"),
    "cnot": ("TX", "!{a}"),
    "lop3": ("uuuuu", "$by_truth_table({a}, {b}, {c}, {d})"),
    "shl": ("TXu", "{b} < 64 ? {a} << {b} : 0"),
    "shr": ("TTu", "__int128_t({a}) >> $lesser({b}, 64u)"),
    "popc": ("uU", "__builtin_popcountll({a})"),
    "clz": ("uU", "8 * sizeof({T}) - 1 - $top_bit({a})"),
    "brev": ("TU", "$reversed_bits({a}) >> (64 - 8 * sizeof({T}))"),
    "bfind": ("uT", "$top_bit({a})"),
    "bfind.shiftamt": ("uT", "$top_bit({a}) < 0 ? -1 : 8 * sizeof({T}) - 1 - $top_bit({a})"),
    "fns": ("uuus", "$nth_set_bit({a}, {b}, {c})"),
    "bfe": ("TTuu", "$extract_field({a}, {b} & 255, {c} & 255)"),
    "bfi": ("TUUuu", "$insert_field({a}, {b}, {c} & 255, {d} & 255)"),
    "prmt": ("uuuu", "$permute({a}, {b}, {c})"),
}
for _mode, _selectors in _PERMUTE_MODES.items():
    _all = sum(selector << 16 * at for at, selector in enumerate(_selectors))
    FORMULAS[f"prmt.{_mode}"] = ("uuuu", f"$permute({{a}}, {{b}}, {_all}ull >> 16 * ({{c}} & 3))")
for _mode, _count in _COUNTS.items():
    _a, _b, _c = (_count.format(f"{{{name}}}") for name in "abc")
    FORMULAS[f"shf.l.{_mode}"] = ("uuuu", f"$joined({{b}}, {{a}}) << {_c} >> 32")
    FORMULAS[f"shf.r.{_mode}"] = ("uuuu", f"$joined({{b}}, {{a}}) >> {_c}")
    FORMULAS[f"bmsk.{_mode}"] = ("uuu", f"$insert_field(~0u, 0u, {_a}, {_b})")
    FORMULAS[f"szext.{_mode}"] = ("TTu", f"$extract_field({{a}}, 0, {_b})")
for _reads, _writes in ((False, True), (True, False), (True, True)):
    FORMULAS.update(_with_carry(name, _reads, _writes) for name in _TERMS)

OPCODES = {name.partition(".")[0] for name in FORMULAS}
_BY_PARTS = {frozenset(name.split(".")): row for name, row in FORMULAS.items()}


def compute(instruction: Instruction, operands: Operands) -> str:
    own = instruction.type()
    row = _BY_PARTS.get(frozenset((instruction.opcode, *instruction.modifiers)))
    wide = TYPES.get(f"{own.name[0]}{2 * own.bits}")
    if not row or own.is_float or ("W" in row[0] and not wide):
        raise Unsupported
    instruction.modifiers.clear()
    signature, formula = row
    kinds = {"U": own.raw, "W": wide or own, "u": U32, "s": TYPES["s32"]}
    result, *sources = instruction.expect(len(signature))
    values = {
        name: ("$u64({})" if letter == "X" else "{}").format(
            operands.read(source, kinds.get(letter, own))
        )
        for name, letter, source in zip("abcd", signature[1:], sources, strict=False)
    }
    return operands.write(result, kinds.get(signature[0], own), formula.format(T=own.cxx, **values))


_VIDEO = {
    "vadd": "{a} + {b}",
    "vsub": "{a} - {b}",
    "vabsdiff": "$greater({a} - {b}, {b} - {a})",
    "vmin": "$lesser({a}, {b})",
    "vmax": "$greater({a}, {b})",
    "vavrg": "({a} + {b} + ({a} + {b} >= 0)) >> 1",
    "vshl": "$s64($u64({a}) << {b})",
    "vshr": "{a} >> {b}",
    "vset": "$s64({a} {relation} {b})",
}
VIDEO_OPCODES = {name + lanes for name in _VIDEO for lanes in ("", "2", "4")}
RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_SELECTED = re.compile(r"(.*)\.([bh])([0-3])")


def _part(operands: Operands, operand: str, kind: Type, bits: int, lane: int) -> str:
    """One lane of a word, or the part that `a.b1` selects, extended by the sign of `kind`."""
    if bits == 32 and (selected := _SELECTED.fullmatch(operand)):
        operand, bits, lane = selected[1], 8 if selected[2] == "b" else 16, int(selected[3])
    return f"$s64(${kind.name[0]}{bits}({operands.read(operand, U32)} >> {bits * lane}))"


def video(instruction: Instruction, operands: Operands) -> str:
    name = instruction.opcode.rstrip("24")
    lanes = int(instruction.opcode[len(name) :] or 1)
    bits = 32 // lanes
    own = U32 if name == "vset" else instruction.type()
    kinds = instruction.type(), instruction.type()
    relation = RELATIONS[instruction.need(RELATIONS)] if name == "vset" else ""
    count = _COUNTS[instruction.need(_COUNTS)].format("$u32({})") if "sh" in name else "{}"
    saturates, second = instruction.flag("sat"), instruction.take(("add", "min", "max"))
    result, a, b, c = instruction.expect(4) if second or lanes > 1 else [*instruction.expect(3), ""]

    parts = []
    for lane in range(lanes):
        left, right = (_part(operands, *x, bits, lane) for x in zip((a, b), kinds, strict=True))
        part = "(" + _VIDEO[name].format(a=left, b=count.format(right), relation=relation) + ")"
        parts.append(f"$s64($saturated<${own.name[0]}{bits}>({part}))" if saturates else part)
    if second:
        total = "(" + " + ".join(parts) + ")"
        value = _VIDEO[f"v{second}"].format(a=total, b=_part(operands, c, own, 32, 0))
    else:
        value = " | ".join(f"$u32($u{bits}({part})) << {bits * i}" for i, part in enumerate(parts))
    return operands.write(result, own, value)


def dot_product(instruction: Instruction, operands: Operands) -> str:
    lanes = 4 if instruction.opcode == "dp4a" else 2
    first = 2 * (lanes == 2 and instruction.need(("lo", "hi")) == "hi")
    left, right = instruction.type(), instruction.type()
    result, a, b, c = instruction.expect(4)
    products = (
        f"{_part(operands, a, left, 32 // lanes, i)} * {_part(operands, b, right, 8, first + i)}"
        for i in range(lanes)
    )
    return operands.write(result, U32, " + ".join((*products, operands.read(c, U32))))
