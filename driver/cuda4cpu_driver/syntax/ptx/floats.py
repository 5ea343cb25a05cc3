"""The floating-point instructions, and the comparisons and conversions of all types."""

from .integers import RELATIONS
from .operands import Operands
from .syntax import PREDICATE, TYPES, U32, Instruction, Type, Unsupported

_MODES = {
    "rn": "::cudaRoundNearest",
    "rz": "::cudaRoundZero",
    "rm": "::cudaRoundMinInf",
    "rp": "::cudaRoundPosInf",
}
_WHOLE_MODES = {f"{name}i": mode for name, mode in _MODES.items()}

# Operands are of the type T, which is double for the 16-bit floats. An approximate instruction
# gives the nearest result, which is within the error that PTX allows it.
FORMULAS = {
    "add": "$rounded_add({a}, {b}, {mode})",
    "sub": "$rounded_add({a}, -{b}, {mode})",
    "mul": "$rounded_multiply({a}, {b}, {mode})",
    **dict.fromkeys(("fma", "mad"), "$Exactly<{T}>::fma({a}, {b}, {c}, {mode})"),
    "div": "$Exactly<{T}>::divide({a}, {b}, {mode})",
    "rcp": "$Exactly<{T}>::divide(1, {a}, {mode})",
    "sqrt": "$Exactly<{T}>::sqrt({a}, {mode})",
    "rsqrt": "1 / __builtin_sqrt({a})",
    "sin": "__builtin_sin({a})",
    "cos": "__builtin_cos({a})",
    "lg2": "__builtin_log2({a})",
    "ex2": "__builtin_exp2({a})",
    "tanh": "__builtin_tanh({a})",
    "abs": "__builtin_fabs({a})",
    "neg": "-{a}",
    "min": "$lesser({a}, {b})",
    "max": "$greater({a}, {b})",
    "copysign": "__builtin_copysign({b}, {a})",
}
_CLASSES = {
    "finite": "__builtin_isfinite({a})",
    "infinite": "__builtin_isinf({a}) != 0",
    "number": "!__builtin_isnan({a})",
    "notanumber": "__builtin_isnan({a}) != 0",
    "normal": "__builtin_isnormal({a}) || {a} == 0",
    "subnormal": "__builtin_isfinite({a}) && !__builtin_isnormal({a}) && {a} != 0",
}
_UNORDERED = "__builtin_isunordered({a}, {b})"
_INTEGER_TESTS = {
    name: f"{{a}} {sign} {{b}}"
    for name, sign in (RELATIONS | {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}).items()
}
_FLOAT_TESTS = {
    **{name: f"!{_UNORDERED} && {_INTEGER_TESTS[name]}" for name in RELATIONS},
    **{f"{name}u": f"{_UNORDERED} || {_INTEGER_TESTS[name]}" for name in RELATIONS},
    "num": f"!{_UNORDERED}",
    "nan": _UNORDERED,
}
_CONNECTIVES = {"and": "&", "or": "|", "xor": "^"}


class _Numbers:
    """Reads and finishes values, as an instruction's modifiers say."""

    def __init__(self, instruction: Instruction, operands: Operands) -> None:
        self.operands = operands
        self.mode = _MODES[instruction.take(_MODES) or "rn"]
        self.ftz = instruction.flag("ftz")
        self.converts = instruction.opcode == "cvt"
        self.limit = instruction.take(("sat", "relu"))

    def read(self, operand: str, kind: Type, half: int = 0) -> str:
        value = self.operands.read(operand, kind)
        if kind.is_narrow:
            value = f"$widened<{self._format(kind)}>({value} >> {16 * half})"
        elif self._flushes(kind):
            value = f"$flushed({value})"
        return value

    def finish(self, value: str, kind: Type) -> str:
        if self.limit:
            value = f"${'clamped_to_unit' if self.limit == 'sat' else 'rectified'}({value})"
        if kind.is_narrow:
            return f"$narrowed<{self._format(kind)}>({value}, {self.mode})"
        return f"$flushed({kind.cxx}({value}))" if self._flushes(kind) else value

    def _flushes(self, kind: Type) -> bool:
        """`.ftz` is about the instruction's own type, but on a conversion only about `.f32`."""
        return self.ftz and (kind.name == "f32" if self.converts else kind.is_float)

    def _format(self, kind: Type) -> str:
        return f"{kind.format}, {int(self._flushes(kind))}"


def compute(instruction: Instruction, operands: Operands) -> str:
    own, numbers = instruction.type(), _Numbers(instruction, operands)
    if not own.is_float or own.name == "tf32":
        raise Unsupported
    is_approximate = instruction.take(("approx", "full")) == "approx"
    formula = FORMULAS[instruction.opcode]
    if instruction.opcode == "div" and is_approximate:
        formula = "$by_reciprocal({a}, {b})"
    elif instruction.opcode == "fma" and own.is_narrow:
        formula = "$fused_to_odd({a}, {b}, {c})"
    elif instruction.opcode in ("min", "max") and instruction.flag("NaN"):
        formula = f'{_UNORDERED} ? __builtin_nanf("") : {formula}'
    result, *sources = instruction.expect(1 + sum(f"{{{name}}}" in formula for name in "abc"))
    halves = []
    for half in range(1 + own.is_pair):
        values = {n: numbers.read(x, own, half) for n, x in zip("abc", sources, strict=False)}
        value = formula.format(
            T="double" if own.is_narrow else own.cxx, mode=numbers.mode, **values
        )
        halves.append(numbers.finish(value, own))
    return operands.write(result, own, " << 16 | ".join(reversed(halves)))


def classify(instruction: Instruction, operands: Operands) -> str:
    result, source = instruction.expect(2)
    value = operands.read(source, instruction.type())
    return operands.write(result, PREDICATE, _CLASSES[instruction.need(_CLASSES)].format(a=value))


def compare(instruction: Instruction, operands: Operands) -> str:
    """`setp` and `set`."""
    target = instruction.type() if instruction.opcode == "set" else PREDICATE
    own, numbers = instruction.type(), _Numbers(instruction, operands)
    if own.is_pair or target.is_narrow:
        raise Unsupported
    tests = _FLOAT_TESTS if own.is_float else _INTEGER_TESTS
    connective = _CONNECTIVES.get(instruction.take(_CONNECTIVES))
    result, a, b, *other = instruction.expect(4 if connective else 3)
    test = tests[instruction.need(tests)].format(a=numbers.read(a, own), b=numbers.read(b, own))
    code = f"const bool __holds = {test}, __other = "
    code += f"{operands.read(other[0], PREDICATE) if other else 'true'};"
    holds, fails = (f"({sign}__holds {connective or '&'} __other)" for sign in ("", "!"))
    if target is PREDICATE:
        return code + operands.write_both(result, PREDICATE, holds, fails)
    return code + operands.write(result, target, holds if target.is_float else f"-int{holds}")


def select(instruction: Instruction, operands: Operands) -> str:
    """`selp` and `slct`."""
    own = instruction.type()
    result, a, b, c = instruction.expect(4)
    if instruction.opcode == "selp":
        test = operands.read(c, PREDICATE)
    else:
        test = f"{_Numbers(instruction, operands).read(c, instruction.type())} >= 0"
    return operands.write(
        result, own, f"{test} ? {operands.read(a, own)} : {operands.read(b, own)}"
    )


def convert(instruction: Instruction, operands: Operands) -> str:
    target, source = instruction.type(), instruction.type()
    if target.name == "tf32":
        instruction.need(["rna"])
        result, a = instruction.expect(2)
        return operands.write(result, U32, f"$to_tf32({operands.read(a, TYPES['f32'])})")
    whole = _WHOLE_MODES.get(instruction.take(_WHOLE_MODES))
    numbers = _Numbers(instruction, operands)
    if source.is_pair or (source.is_float and not target.is_float and not whole):
        raise Unsupported
    result, *sources = instruction.expect(2 + target.is_pair)
    values = [numbers.read(each, source) for each in sources]
    if not target.is_float:
        value = values[0]
        if source.is_float:
            value = f"$to_integer<{target.cxx}>({'float' * source.is_narrow}({value}), {whole})"
        elif numbers.limit:
            value = f"$saturated<{target.cxx}>({value})"
        return operands.write(result, target, value)

    if whole:
        values = [f"$to_integral({value}, {whole})" for value in values]
    if not target.is_narrow:
        values = [f"$to_format<{target.cxx}>({value}, {numbers.mode})" for value in values]
    finished = (numbers.finish(value, target) for value in values)
    return operands.write(result, target, " << 16 | ".join(finished))
