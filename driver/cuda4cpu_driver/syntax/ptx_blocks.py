"""Turns the asm statements of device code into C++.

    asm("add.u32 %0, %1, 1;" : "=r"(sum) : "r"(a));

becomes a block that keeps each operand's expression where it was:

    do { auto &&result0 = (sum); auto operand1 = input<u32>((a));
         u32 operand0 = 0; operand0 = ...; result0 = output(operand0); } while (0);
"""

import re
from typing import NamedTuple

from .declarations import Declaration
from .ptx.instructions import translate
from .ptx.operands import Operands, Register
from .ptx.syntax import Unsupported
from .source import Source

# For each constraint, the type of the operand and that of its register.
_CONSTRAINTS = {
    "h": ("$u16", "$u16"),
    "r": ("$u32", "$u32"),
    "l": ("$u64", "$u64"),
    "n": ("$u64", "$u64"),
    "f": ("float", "$u32"),
    "d": ("double", "$u64"),
}


class Operand(NamedTuple):
    at: int  # its constraint, which its expression follows in parentheses
    constraint: str
    is_output: bool


class Asm(NamedTuple):
    tokens: range
    text: str
    operands: list[Operand]
    clobbers_memory: bool


def rewrite_ptx(source: Source, function: Declaration, statements: list[Asm]) -> None:
    operands = Operands()
    blocks = {}
    for asm in statements:
        try:
            blocks[asm.tokens] = _rewrite(source, asm, operands)
        except Unsupported as why:
            _refuse(source, asm.tokens, str(why))
    _finish(source, function, blocks, operands.declared)


def _refuse(source: Source, tokens: range, why: str) -> None:
    """Leaves a call that is an error if compiled, as headers hold much PTX that is never used."""
    name, message = f"__inline_ptx_{tokens.start}", re.sub(r'[^ -~]|["\\]', " ", why)
    declaration = f'__attribute__((noreturn, error("{message}"))) void {name}();'
    source.erase(tokens)
    source.replace(
        tokens.start, f"do {{ {declaration}{source.place(tokens.start)}{name}(); }} while (0)"
    )


def _rewrite(source: Source, asm: Asm, operands: Operands) -> str:
    """Rewrites the operands, and gives the code that is to follow them."""
    start = operands.statement = asm.tokens.start
    operands.site = f"{{__builtin_FILE(), {source.lines[start].number}, 0}}"
    operands.numbered = {}
    heads, before, after = [], "", ""
    for number, operand in enumerate(asm.operands):
        if (letter := operand.constraint.lstrip("=+&")) not in _CONSTRAINTS:
            raise Unsupported(f"the asm constraint '{letter}' is not supported in device code")
        kind, bits = _CONSTRAINTS[letter]
        name, result = f"__ptx_operand_{number}", f"__ptx_result_{number}"
        operands.numbered[f"%{number}"] = Register(name, bits, start)
        if operand.is_output:
            heads.append(f"auto &&{result} = (")
            initial = f"$input<{kind}>({result})" if "+" in operand.constraint else "0"
            before += f"{bits} {name} = {initial};"
            after += f"{result} = $output<decltype({result}), {kind}>({name});"
        else:
            read = "$immediate" if letter == "n" else f"$input<{kind}>"
            heads.append(f"auto {name} [[maybe_unused]] = {read}(")
    code = translate(asm.text, operands)

    erased = start
    for operand, head in zip(asm.operands, heads, strict=True):
        source.erase(range(erased, operand.at))
        source.replace(operand.at, _qualified(head))
        erased = source.skip(operand.at + 1)
        source.insert_after(erased - 1, ");")
    source.erase(range(erased, asm.tokens.stop))
    source.replace(start, "do{")
    # Nothing moves across it, and a load in it is made each time, as if it were real assembly.
    stays = 'asm volatile("" ::: "memory");' * ("[" in asm.text or asm.clobbers_memory)
    return f"{before}{stays}{{{code}}}{stays}{after}"


def _finish(
    source: Source, function: Declaration, blocks: dict[range, str], registers: list[Register]
) -> None:
    declared: dict[int, str] = {}
    for register in registers:
        where = function.body.start if register.outlives_statement else register.statement
        declared[where] = declared.get(where, "") + f"{register.cxx} {register.variable} = 0;"
    for tokens, code in blocks.items():
        block = _qualified(f"{declared.get(tokens.start, '')}{code}}} while (0)")
        source.replace(tokens[-1], source.generated(tokens.start, block))
    if shared := declared.get(function.body.start):
        at = function.body.start
        source.insert_after(at, source.generated(at, _qualified(shared)))


def _qualified(code: str) -> str:
    return code.replace("$", " ::cuda4cpu::ptx::")
