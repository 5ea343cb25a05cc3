"""Says where each piece of code runs."""

from .declarations import Declaration, Scope, walk
from .source import CLOSERS, Source

HOST, DEVICE, BOTH = 0, 1, 2

_MARKS = frozenset(("__host__", "__device__"))


def space_of(qualifiers: set[str]) -> int:
    if "__global__" in qualifiers:
        return DEVICE
    if "__device__" in qualifiers:
        return BOTH if "__host__" in qualifiers else DEVICE
    return HOST


def function_spaces(declarations: list[Declaration]) -> dict[Declaration, int]:
    """Where each defined function runs."""
    declared_for_device: set[Scope] = set()
    spaces = {}
    for declaration in walk(declarations):
        space = space_of(declaration.qualifiers)
        if declaration.kind == "function":
            # A definition need not repeat its declaration's qualifiers. As it may also be an
            # overload for the host, it counts as both.
            if not declaration.qualifiers & _MARKS and space == HOST:
                space = BOTH if declaration.full_name in declared_for_device else HOST
            spaces[declaration] = space
        elif declaration.declarator.is_function and "__device__" in declaration.qualifiers:
            declared_for_device.add(declaration.full_name)
    return spaces


def marked_blocks(source: Source, tokens: range) -> list[tuple[range, int]]:
    """The bodies of the lambdas and local functions that have qualifiers of their own, in order."""
    words = source.words
    blocks = []
    at = tokens.start
    for mark in source.find(_MARKS, tokens):
        if mark < at:
            continue
        at, qualifiers = mark, set()
        while at < tokens.stop and words[at] not in ("{", ";", "=") and words[at] not in CLOSERS:
            qualifiers.add(words[at])
            at = source.skip(at) + (words[at] == "operator")
        if words[at] == "{":
            blocks.append((range(at, source.skip(at)), space_of(qualifiers)))
    return blocks


def token_spaces(source: Source, declarations: list[Declaration]) -> bytearray:
    """Where each token runs."""
    spaces = bytearray(source.count)
    functions = function_spaces(declarations)
    for declaration in walk(declarations):
        if declaration.members:
            continue
        code = range(declaration.declarator.name.stop, declaration.tokens.stop)
        blocks = [(code, functions.get(declaration, HOST))]
        blocks += marked_blocks(source, declaration.body or code)
        for block, space in blocks:
            spaces[block.start : block.stop] = bytes([space]) * len(block)
    return spaces
