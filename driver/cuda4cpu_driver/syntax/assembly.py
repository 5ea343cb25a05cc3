"""Finds and reads the asm statements of device code, which ptx_blocks.py then rewrites."""

import re

from .declarations import Declaration, walk
from .ptx_blocks import Asm, Operand, rewrite_ptx
from .source import Source
from .spaces import BOTH, DEVICE
from .words import ASM, word_set

_QUALIFIERS = word_set("volatile __volatile__ __volatile inline goto")
_RAW_STRING = re.compile(r'R"([^(]*)\((.*)\)\1"', re.DOTALL)


def rewrite_assembly(
    source: Source, declarations: list[Declaration], spaces: bytearray, for_host_alone: bool
) -> None:
    """In a text that only the host compiles, a __host__ __device__ function has the host's."""
    wanted = (DEVICE,) if for_host_alone else (DEVICE, BOTH)
    found = {}
    for function in walk(declarations):
        tokens = [] if function.members else source.find(ASM, function.tokens)
        if statements := [
            asm for at in tokens if spaces[at] in wanted and (asm := _read(source, at))
        ]:
            found[function] = statements
    for function, statements in found.items():
        rewrite_ptx(source, function, statements)


def _read(source: Source, at: int) -> Asm | None:
    """None for what the compiler should get as it is: an empty statement, or a broken one."""
    words = source.words
    opener = at + 1
    while words[opener] in _QUALIFIERS:
        opener += 1
    if words[opener] != "(":
        return None
    text, operands, colons = "", [], 0
    for token in source.outermost(opener + 1, source.partner[opener]):
        word = words[token]
        if word in (":", "::"):
            colons += len(word)
        elif word.endswith('"') and not colons:
            text += _content(word)
        elif word.endswith('"') and colons < 3 and words[token + 1] == "(":
            operands.append(Operand(token, _content(word), colons == 1))
    end = source.skip(opener)
    is_empty = not text.strip() and all(each.constraint[-1:] in "rmg" for each in operands)
    return None if is_empty else Asm(range(at, end), text, operands, '"memory"' in words[at:end])


def _content(literal: str) -> str:
    if raw := _RAW_STRING.fullmatch(literal):
        return raw[2]
    return re.sub(r"\\(.)", lambda escape: "\n" if escape[1] == "n" else " ", literal[1:-1])
