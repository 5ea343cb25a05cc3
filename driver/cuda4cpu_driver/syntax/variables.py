"""Finds __device__, __constant__ and __managed__ variables, and keeps them in the object."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ..declared import Memory
from .declarations import Declaration, Scope, identifiers, walk
from .declarators import all_declarators, has_initializer
from .source import Source
from .statements import declaration_around
from .words import BUILTIN_TYPES, VARIABLE_SPACES, can_end_type, is_name

# In order of precedence, as __device__ may come with either of the others.
_MEMORIES = {
    "__managed__": Memory.MANAGED,
    "__constant__": Memory.CONSTANT,
    "__device__": Memory.DEVICE,
}
_ENDS_OF_TYPES = BUILTIN_TYPES | {"*", "&", "&&", ">", "const"}
_NO_VARIABLE = frozenset(("typedef", "using", "friend", "static_assert", "namespace"))


class Variable(NamedTuple):
    name: Scope  # a static local has no scope
    at: int
    tokens: range  # the whole declaration
    memory: Memory | None
    is_local: bool
    is_extern: bool
    is_definition: bool
    is_const: bool
    is_texture: bool = False  # a reference to one is the host's, and kernels read it


def find_variables(source: Source, declarations: list[Declaration]) -> Iterator[Variable]:
    """The static locals that have a qualifier, and all others but the __shared__ ones."""
    textures = {"texture", "surface"}
    for each in walk(declarations):
        if each.kind == "function":
            yield from _static_locals(source, each)
        elif source.words[each.tokens.start] in ("typedef", "using"):
            if source.find(textures, each.tokens):
                textures.add(
                    source.words[each.tokens[1 if "=" in source.spell(each.tokens) else -2]]
                )
        elif _declares_variables(source, each):
            scope = () if each.has_c_linkage else each.scope
            is_texture = not textures.isdisjoint(each.specifiers)
            for variable in _read(source, each.tokens[:-1], each.qualifiers, scope, False):
                yield variable._replace(is_texture=is_texture)


def keep_variables(
    source: Source, variables: list[Variable], by_clang: bool, also_host: bool
) -> None:
    """The host reads and writes them unseen, so no optimizer may take one for a constant."""
    marked = {
        each.tokens: each
        for each in variables
        if each.is_definition
        and (each.memory or each.is_texture or (also_host and not each.is_const))
    }
    for tokens, variable in marked.items():
        head = range(tokens.start, variable.at)
        # clang's AddressSanitizer would add its red zone to the size.
        is_surely_variable = source.words[variable.at + 1] != "("
        attributes = "used" + ', no_sanitize("address")' * (by_clang and is_surely_variable)
        if qualifiers := source.find(VARIABLE_SPACES, head):
            if not source.find({"constexpr"}, head):
                source.replace(qualifiers[0], f"__attribute__(({attributes}))")
        elif storage := source.find({"static"}, head):
            source.insert_after(storage[0], " __attribute__((used))")


def _declares_variables(source: Source, declaration: Declaration) -> bool:
    qualifiers, specifiers = declaration.qualifiers, declaration.specifiers
    return (
        declaration.kind != "namespace"
        and source.words[declaration.tokens[-1]] == ";"
        and (not declaration.in_class or "static" in specifiers)
        and not qualifiers & {"__shared__", "__host__", "__global__"}
        and source.words[declaration.tokens.start] not in _NO_VARIABLE
        and (not declaration.declarator.is_function or _may_be_initialized(source, declaration))
    )


def _may_be_initialized(source: Source, declaration: Declaration) -> bool:
    """`T a(b);` declares a variable or a function. Only a variable gets a symbol with data."""
    if declaration.qualifiers & {"__constant__", "__managed__"}:
        return True
    opener = declaration.parameters
    return (
        declaration.qualifiers == {"__device__"}
        and not declaration.in_class
        and source.partner.get(opener) == declaration.tokens[-2]
        and all(_may_be_value(source, each) for each in source.arguments(opener) or [range(0)])
        and "void" not in declaration.type_words[-1:]
        and not {"inline", "extern"} & set(declaration.specifiers)
    )


def _may_be_value(source: Source, tokens: range) -> bool:
    words = source.words[tokens.start : tokens.stop]
    has_declarator = any(can_end_type(a) and is_name(b) for a, b in pairwise(words))
    return bool(words) and not has_declarator and _ENDS_OF_TYPES.isdisjoint((words[0], words[-1]))


def _static_locals(source: Source, function: Declaration) -> Iterator[Variable]:
    for at in source.find(VARIABLE_SPACES, function.body):
        tokens = declaration_around(source, at)
        head = {source.words[each] for each in source.outermost(tokens.start, tokens.stop)}
        if "static" in head and head.isdisjoint(("__shared__", "{")):
            yield from _read(source, tokens, head, (), True)


def _read(
    source: Source, tokens: range, qualifiers: set[str], scope: Scope, is_local: bool
) -> Iterator[Variable]:
    memory = next((kind for word, kind in _MEMORIES.items() if word in qualifiers), None)
    declarators = all_declarators(source, tokens)
    specifiers = source.words[tokens.start : declarators[0][0].name.start]
    is_extern = "extern" in specifiers
    for declarator, rest in declarators:
        if not declarator.name:
            continue
        before = source.outermost(tokens.start, declarator.name.start)
        marks = [word for at in before if (word := source.words[at]) in ("const", "*")]
        yield Variable(
            scope + identifiers(source, declarator.name),
            declarator.last_name,
            tokens,
            memory,
            is_local,
            is_extern,
            is_definition=not is_extern or has_initializer(source, rest),
            is_const=marks[-1:] == ["const"] or "constexpr" in specifiers,
        )
