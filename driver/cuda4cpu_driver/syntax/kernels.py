"""Turns each kernel into a stub that holds its body; cuda4cpu/launch.h shows the shape."""

from typing import NamedTuple

from .declarations import Declaration, Scope, walk
from .declarators import find_declarator
from .source import CLOSERS, Source
from .words import BUILTIN_TYPES, can_end_type

_NOT_VOID = (BUILTIN_TYPES - {"void", "auto"}) | {"*", "&"}


class _Parameter(NamedTuple):
    name: str
    expansion: str  # "..." for a pack
    declaration: str  # in the body's signature


def rewrite_kernels(source: Source, declarations: list[Declaration]) -> None:
    declared_bounds: dict[tuple[Scope, int], str] = {}
    understood: set[int] = set()
    for declaration in walk(declarations):
        if "__global__" not in declaration.qualifiers or not declaration.declarator.is_function:
            continue
        key = (declaration.full_name, len(source.arguments(declaration.parameters)))
        bound = _max_threads(source, declaration)
        if declaration.kind != "function":
            # In a template, the bound may use names that the definition spells differently.
            if bound and (bound.isdigit() or "template" not in declaration.specifiers):
                declared_bounds[key] = bound
        elif _is_valid(source, declaration):
            _rewrite(source, declaration, bound or declared_bounds.get(key, "0"))
        understood.update(source.find({"__global__"}, declaration.head))
    for at in source.find({"__global__"}, range(source.count)):
        if at not in understood:
            _refuse_if_defined(source, at)


def _refuse_if_defined(source: Source, at: int) -> None:
    """Leaves the error to the compiler, which first reports any mistake that caused it."""
    while source.words[at] not in ("{", ";", "=", "") and source.words[at] not in CLOSERS:
        at = source.skip(at)
    if source.words[at] == "{":
        source.insert_after(at, ' static_assert(false, "cuda4cpu cannot parse this kernel");')


def _max_threads(source: Source, kernel: Declaration) -> str:
    for at in source.find({"__launch_bounds__"}, kernel.head):
        if source.words[at + 1] == "(" and (arguments := source.arguments(at + 1)):
            return source.spell(arguments[0])
    return ""


def _is_valid(source: Source, kernel: Declaration) -> bool:
    if _NOT_VOID.intersection(kernel.type_words[-1:]):
        problem = "a __global__ function must return void"
    elif kernel.in_class and not {"static", "friend"} & set(kernel.specifiers):
        problem = "a __global__ function cannot be a non-static member"
    else:
        return True
    source.report(kernel.declarator.last_name, "error", problem)
    return False


def _rewrite(source: Source, kernel: Declaration, max_threads: str) -> None:
    at_name = kernel.declarator.last_name
    name = source.words[at_name]
    parameters = _name_parameters(source, kernel)
    opener, closer = kernel.body[0], kernel.body[-1]

    if not {"always_inline", "__always_inline__"} & {source.words[at] for at in kernel.head}:
        first = kernel.declarator.name.start
        source.insert_before(first, f" __attribute__((noinline)){source.place(first)}")

    signature = ""
    for at in source.find({"__PRETTY_FUNCTION__"}, kernel.body):
        signature = "static constexpr auto &__cuda_signature = __PRETTY_FUNCTION__; "
        source.replace(at, "__cuda_signature")
    declared = ", ".join(parameter.declaration for parameter in parameters)
    source.insert_before(
        opener,
        source.generated(at_name, f"{{ {signature}struct __cuda {{ static void")
        + f"{source.place(at_name)}{name}({declared})",
    )

    if _names_itself(source, kernel) and all(parameter.name != name for parameter in parameters):
        # The body's own name would hide the kernel and its overloads.
        qualified = source.spell(range(kernel.declarator.name.start, at_name + 1))
        if qualified == name:
            qualified = "::".join(("", *kernel.scope, name))
        source.insert_after(opener, f" using {qualified}; {{")
        source.insert_before(closer, "}")

    arguments = "".join(f", {parameter.name}{parameter.expansion}" for parameter in parameters)
    line = source.lines[at_name].number
    tail = (
        f"static constexpr auto __body() {{ return &{name}; }} }}; "
        f"::cuda4cpu::start<__cuda, static_cast<unsigned>({max_threads})>("
        f"{{{line}, __builtin_FILE(), __func__, __PRETTY_FUNCTION__}}{arguments}); }}"
    )
    # On the signature's line, so that no breakpoint in the body has a location in the stub.
    source.insert_after(closer, source.generated(at_name, tail))


def _name_parameters(source: Source, kernel: Declaration) -> list[_Parameter]:
    """Gives the stub's unnamed parameters names, as it has to pass them all on."""
    parameters = []
    for number, tokens in enumerate(source.arguments(kernel.parameters)):
        words = source.words[tokens.start : tokens.stop]
        if words in (["void"], []):
            continue
        found = find_declarator(source, tokens).name
        expansion = "..." * (source.words[found.start - 1] == "...")
        if found:
            name = source.words[found.start]
            unused = "[[maybe_unused]] " * bool({"maybe_unused", "unused", "__unused__"} & {*words})
            # decltype leaves default arguments behind, and serves `auto` too.
            declaration = f"{unused}decltype({name}){expansion}{source.place(found.start)}{name}"
        else:
            name = f"__cuda_parameter_{number}"
            source.insert_before(found.start, f" {name}")
            declaration = f"decltype({name}){expansion}"
        parameters.append(_Parameter(name, expansion, declaration))
    return parameters


def _names_itself(source: Source, kernel: Declaration) -> bool:
    words = source.words
    for at in source.find({words[kernel.declarator.last_name]}, kernel.body):
        if words[at - 1] not in (".", "->", "::") and words[at + 1] != "::":
            return not kernel.in_class and not can_end_type(words[at - 1])  # else a local variable
    return False
