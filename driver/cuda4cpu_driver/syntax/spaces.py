"""Says where each piece of code runs."""

import re
from collections import defaultdict
from functools import lru_cache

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


def function_spaces(source: Source, declarations: list[Declaration]) -> dict[Declaration, int]:
    """Where each defined function runs. It need not repeat the qualifiers of its declaration.

    Declarations go by name and number of parameters, so one of several such overloads may count as
    running on both sides. That costs only an error that nvcc would give.
    """
    earlier: dict[tuple[Scope, int], set[tuple[Scope, int]]] = defaultdict(set)
    spaces = {}
    for each in walk(declarations):
        if not each.declarator.is_function or each.members or not (name := each.full_name):
            continue
        own = space_of(each.qualifiers)
        parameters = source.arguments(each.parameters) if each.parameters in source.partner else []
        count = sum(source.words[at.start : at.stop] != ["void"] for at in parameters)
        namesakes = earlier[name[-2:], count]
        if each.kind == "function":
            # A using-directive lets a definition leave out the outer scopes.
            found = {space for other, space in namesakes if other[-len(name) :] == name}
            if _redeclares_library(source, each, own):
                spaces[each] = BOTH
            elif not found or "__global__" in each.qualifiers or each.in_class:
                spaces[each] = own
            else:
                spaces[each] = own if found == {own} else BOTH
        if each.kind != "function" or (any(each.template_heads) and own != HOST):
            namesakes.add((name, own))
    return spaces


def _redeclares_library(source: Source, function: Declaration, space: int) -> bool:
    """nvcc takes it for both sides then, as the library has it for the host, or for both."""
    at = function.declarator.last_name
    if len(function.full_name) > 1 or "__global__" in function.qualifiers:
        return False
    if " ".join(source.words[at : at + 2]) in (
        "operator new",
        "operator delete",
        "malloc (",
        "free (",
    ):
        return True
    return space == DEVICE and source.words[at] in _c_functions(source.text)


@lru_cache(maxsize=2)
def _c_functions(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\nextern [\w ]+[ *]+(\w+) \(", text))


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
    functions = function_spaces(source, declarations)
    for declaration in walk(declarations):
        if declaration.members:
            continue
        code = range(declaration.declarator.name.stop, declaration.tokens.stop)
        blocks = [(code, functions.get(declaration, HOST))]
        blocks += marked_blocks(source, declaration.body or code)
        for block, space in blocks:
            spaces[block.start : block.stop] = bytes([space]) * len(block)
    return spaces
