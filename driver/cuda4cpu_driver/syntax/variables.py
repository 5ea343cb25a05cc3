"""Lists __device__, __constant__ and __managed__ variables with the runtime."""

from .declarations import Declaration, walk
from .declarators import all_declarators, has_initializer
from .source import Source
from .words import VARIABLE_SPACES

# In order of precedence, as __device__ may come with either of the others.
_KINDS = {
    "__managed__": "managed_variable",
    "__constant__": "constant_variable",
    "__device__": "device_variable",
}


def is_device_variable(source: Source, declaration: Declaration) -> bool:
    """Whether this declares namespace-scope variables in device, constant or managed memory."""
    spaces = declaration.qualifiers & VARIABLE_SPACES
    return not (
        not spaces
        or declaration.in_class
        or declaration.kind == "function"
        or (declaration.declarator.is_function and spaces == {"__device__"})
        or declaration.qualifiers & {"__shared__", "__host__"}
        or {"typedef", "using"} & set(declaration.specifiers)
        or source.words[declaration.tokens[-1]] != ";"
    )


def list_variables(source: Source, declarations: list[Declaration]) -> None:
    count = 0
    for declaration in walk(declarations):
        for arguments in _records(source, declaration):
            count += 1
            record = f"static ::cuda4cpu::Variable __cuda_variable_{count}"
            if arguments:  # see red_zones.py
                zone = f"__cuda_zone_{count}"
                record = f"static volatile int {zone} = -1; {record}{{{arguments}, {zone}}}"
            record += ";"
            last = declaration.tokens[-1]
            source.insert_after(last, source.generated(last, record))
    if any(_has_static_local(source, declaration) for declaration in walk(declarations)):
        last = source.count - 1
        source.insert_after(
            last, source.generated(last, "static ::cuda4cpu::Variable __cuda_variable_0;")
        )


def _records(source: Source, declaration: Declaration) -> list[str]:
    """The constructor arguments for each variable that a declaration defines."""
    if not is_device_variable(source, declaration):
        return []
    kinds = [kind for space, kind in _KINDS.items() if space in declaration.qualifiers]
    specifiers = declaration.specifiers
    records = []
    for declarator, rest in all_declarators(source, declaration.tokens[:-1]):
        if "extern" in specifiers and not has_initializer(source, rest):
            continue
        if "template" in specifiers or not declarator.name:
            records.append("")
        else:
            name = source.spell(declarator.name)
            label = "::".join((*declaration.scope, name))
            kind = f"::cuda4cpu::debug::MemoryKind::{kinds[0]}"
            records.append(f'__builtin_addressof({name}), sizeof({name}), "{label}", {kind}')
    return records


def _has_static_local(source: Source, declaration: Declaration) -> bool:
    """Whether a function has a variable in device memory that no outside code can name."""
    if declaration.kind != "function":
        return False
    words = source.words
    on_device = declaration.qualifiers & {"__global__", "__device__"}
    for at in source.find({"static"}, declaration.body):
        near = set(words[at - 2 : at + 4])
        if not near & {"__shared__", "constexpr"} and (on_device or near & VARIABLE_SPACES):
            return True
    return False
