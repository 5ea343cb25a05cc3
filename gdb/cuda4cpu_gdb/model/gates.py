"""Turns a breakpoint's condition into a gate: steps that the program evaluates for each thread.

A gate is open for at least every thread that can meet the condition. Whatever is not understood
becomes an unknown value, which keeps it open. runtime/debug/gates.h has the other side.
"""

import enum
import re
import struct
from collections.abc import Callable
from typing import NamedTuple


class Op(enum.IntEnum):
    CONSTANT = 0
    BUILTIN = 1
    UNKNOWN = 2
    ADD = 3
    SUBTRACT = 4
    MULTIPLY = 5
    DIVIDE = 6
    REMAINDER = 7
    BIT_AND = 8
    LESS = 9
    EQUAL = 10
    AND = 11
    OR = 12
    NOT = 13
    END_GATE = 14


class Step(NamedTuple):
    op: Op
    operand: int = 0


Steps = tuple[Step, ...]
# Gives the steps for a name, or for a member such as `threadIdx.x`.
Resolver = Callable[[str], Steps]

UNKNOWN: Steps = (Step(Op.UNKNOWN),)
BUILTINS = ("threadIdx", "blockIdx", "blockDim", "gridDim")
# Functions of one number that the extension works out itself.
PURE = ("isnan", "isinf", "isfinite", "signbit", "fabs", "fabsf")
# The program evaluates on a stack of 256 values, which no longer gate can fill.
MAX_STEPS = 250
_MAX_TOKENS = 400

_TOKEN = re.compile(
    r"""[$\w]+(?:\.\d\w*)?|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
    r"|<<=|>>=|\+\+|--|->|::|&&|\|\||<<|>>|[-+*/%&|^<>=!]=|\S"
)
_WIDE_TYPE_WORDS = frozenset(
    ["int", "unsigned", "long", "size_t", "ptrdiff_t", "int32_t", "uint32_t", "int64_t", "uint64_t"]
)
_LEVELS = ("||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {token: level for level, tokens in enumerate(_LEVELS) for token in tokens.split()}
_DIRECT = {
    "+": Op.ADD,
    "-": Op.SUBTRACT,
    "*": Op.MULTIPLY,
    "/": Op.DIVIDE,
    "%": Op.REMAINDER,
    "&": Op.BIT_AND,
    "<": Op.LESS,
    "==": Op.EQUAL,
    "&&": Op.AND,
    "||": Op.OR,
}
_NEGATED = {"!=": "==", ">=": "<", "<=": ">"}


def tokenize(text: str) -> list[str]:
    return _TOKEN.findall(text)


def constant(value: int) -> Steps:
    return (Step(Op.CONSTANT, value),) if 0 <= value < 2**31 else UNKNOWN


def builtin(name: str) -> Steps:
    """`threadIdx.x` and its kin; any other name is unknown."""
    variable, _, axis = name.partition(".")
    if variable not in BUILTINS or axis not in ("x", "y", "z"):
        return UNKNOWN
    return (Step(Op.BUILTIN, 3 * BUILTINS.index(variable) + "xyz".index(axis)),)


def combine(operator: str, left: Steps, right: Steps) -> Steps:
    if operator in _NEGATED:
        return _negate(combine(_NEGATED[operator], left, right))
    if operator == ">":
        return combine("<", right, left)
    if operator in ("<<", ">>") and [step.op for step in right] == [Op.CONSTANT]:
        factor = constant(1 << min(right[0].operand, 31))
        return combine("*" if operator == "<<" else "/", left, factor)
    if operator not in _DIRECT or len(left) + len(right) >= MAX_STEPS:
        return UNKNOWN
    if UNKNOWN in (left, right) and (operator not in ("&&", "||") or left == right):
        return UNKNOWN
    return (*left, *right, Step(_DIRECT[operator]))


def _negate(steps: Steps) -> Steps:
    return UNKNOWN if steps == UNKNOWN else (*steps, Step(Op.NOT))


def can_close(steps: Steps) -> bool:
    """Whether the gate may be shut for some thread."""
    stack: list[set[bool]] = []  # the truth values that each operand can be known to have
    for op, _ in steps:
        if op in (Op.CONSTANT, Op.BUILTIN, Op.UNKNOWN):
            stack.append(set() if op is Op.UNKNOWN else {False, True})
        elif op is Op.NOT:
            stack.append({not value for value in stack.pop()})
        else:
            right, left = stack.pop(), stack.pop()
            decisive = {Op.AND: {False}, Op.OR: {True}}.get(op)
            if decisive:
                stack.append(left & right | (left | right) & decisive)
            else:
                stack.append({False, True} if left and right else set())
    return False in stack[0]


def encode(gates: dict[int, Steps]) -> bytes:
    steps = [step for bit, body in gates.items() for step in (*body, Step(Op.END_GATE, bit))]
    return b"".join(struct.pack("<II", *step) for step in steps)


class _UnsupportedError(Exception):
    """The whole expression must stay with gdb: it may have a side effect, or is not understood."""


class _Parser:
    def __init__(self, tokens: list[str], resolve: Resolver, warp_size: int) -> None:
        self._tokens = [*tokens, ""]
        self._next = 0
        self._resolve = resolve
        self._warp_size = warp_size

    def whole(self) -> Steps:
        steps = self._expression()
        self._expect("")
        return steps

    def _peek(self) -> str:
        return self._tokens[min(self._next, len(self._tokens) - 1)]

    def _take(self) -> str:
        token = self._peek()
        self._next += 1
        return token

    def _accept(self, *tokens: str) -> bool:
        found = tuple(self._tokens[self._next : self._next + len(tokens)]) == tokens
        self._next += found * len(tokens)
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise _UnsupportedError

    def _expression(self, lowest: int = 0) -> Steps:
        left = self._unary()
        while _PRECEDENCE.get(self._peek(), -1) >= lowest:
            operator = self._take()
            left = combine(operator, left, self._expression(_PRECEDENCE[operator] + 1))
        if lowest == 0 and self._accept("?"):
            self._expression()
            self._expect(":")
            self._expression()
            return UNKNOWN
        return left

    def _unary(self) -> Steps:
        if self._accept("!"):
            return _negate(self._unary())
        if self._peek() in ("-", "+", "~", "*", "&"):
            self._take()
            self._unary()
            return UNKNOWN
        if self._accept("(", "float", ")") or self._accept("(", "double", ")"):
            self._unary()
            return UNKNOWN
        # A cast to a type of 32 bits or more changes none of the values that a gate knows.
        if self._peek() == "(" and self._wide_type(")"):
            return self._unary()
        return self._postfix(self._primary())

    def _wide_type(self, closer: str) -> bool:
        end = self._next + 1
        while self._tokens[end] in _WIDE_TYPE_WORDS:
            end += 1
        found = end > self._next + 1 and self._tokens[end] == closer
        if found:
            self._next = end + 1
        return found

    def _postfix(self, steps: Steps) -> Steps:
        while True:
            if self._accept("["):
                self._expression()
                self._expect("]")
            elif self._accept(".") or self._accept("->") or self._accept("::"):
                self._take()
            else:
                return steps
            steps = UNKNOWN

    def _primary(self) -> Steps:
        token = self._take()
        cast = token == "static_cast" and self._peek() == "<" and self._wide_type(">")
        if token == "(" or ((cast or token in _WIDE_TYPE_WORDS) and self._accept("(")):
            steps = self._expression()
            self._expect(")")
            return steps
        if token[:1].isdigit() or token[:1] in ("'", '"'):
            return _literal(token)
        if token.startswith("$"):
            return self._convenience(token)
        if not token.isidentifier():
            raise _UnsupportedError
        if token == "std" and self._accept("::"):
            token = self._take()
            if token not in PURE:
                return UNKNOWN
        if token in PURE and self._accept("("):
            self._expression()
            self._expect(")")
            return UNKNOWN
        if token in BUILTINS and self._accept("."):
            return self._resolve(f"{token}.{self._take()}")
        return self._resolve(token)

    def _convenience(self, token: str) -> Steps:
        if token in ("$laneid", "$warpid"):
            self._accept("(", ")")
            rank = "threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)"
            steps = compile_gate(tokenize(rank), builtin, self._warp_size)
            return combine("%" if token == "$laneid" else "/", steps, constant(self._warp_size))
        if token[1:] in BUILTINS and self._accept("("):
            axis = self._take().strip("\"'") if not self._accept(")", ".") else None
            if axis is None:
                return builtin(f"{token[1:]}.{self._take()}")
            self._expect(")")
            return builtin(f"{token[1:]}.{axis}")
        return self._resolve(token)


def _literal(token: str) -> Steps:
    number = re.fullmatch(r"(?:0x([\da-f]+)|(0[0-7]*)|([1-9]\d{0,20}))[ul]*", token.lower())
    if not number or not number.lastindex:
        return UNKNOWN
    return constant(int(number[number.lastindex], (16, 8, 10)[number.lastindex - 1]))


def compile_gate(tokens: list[str], resolve: Resolver, warp_size: int) -> Steps:
    """The steps for a C expression. One with a call or an assignment is unknown as a whole."""
    if len(tokens) > _MAX_TOKENS:
        return UNKNOWN
    try:
        return _Parser(tokens, resolve, warp_size).whole()
    except (_UnsupportedError, RecursionError):
        return UNKNOWN
