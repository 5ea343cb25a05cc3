"""Refuses the host code that nvcc refuses: calls of the device's functions."""

from collections.abc import Iterator

from ..declared import Memory
from ..diagnostics import Diagnostic
from ..facts.program import Event, Kind
from ..mangling import name_of, variable_name
from ..syntax.spaces import HOST
from .code import Code, Origin
from .refusals import is_in_launch, readable

_STUB = "_ZN8cuda4cpu5start"  # what a kernel's stub calls
_LIBRARIES = ("_ZNSt", "_ZNKSt", "_ZSt", "_ZN9__gnu_cxx", "_ZN8cuda4cpu")


def check_host_code(code: Code) -> list[Diagnostic]:
    found = {}
    for symbol in code.program.symbols:
        if symbol.startswith(_LIBRARIES) or code.origin(symbol) != Origin.WRITTEN:
            continue
        home = code.home(symbol) or 0
        if code.source.is_system(home) or code.is_stand_in(symbol):
            continue
        for event in code.program.events(symbol, Kind.CALL, Kind.USE, Kind.STORE):
            for severity, message in _faults(code, event) if event.symbol else ():
                # As with nvcc, a __host__ __device__ function gets away with it until it runs.
                severity = severity if code.unit.spaces[home] == HOST else "warning"
                if event.place.line and (event.kind == Kind.CALL or code.unit.spaces[home] == HOST):
                    found[event.place[:2], message] = Diagnostic(*event.place, severity, message)
    return [*_shared_variables(code), *found.values()]


def _shared_variables(code: Code) -> Iterator[Diagnostic]:
    """In HIP a lambda needs no qualifier to be the device's."""
    for at in code.source.find({"__shared__"}, range(code.source.count)):
        function = code.unit.declaration_at(at)
        if function and code.unit.spaces[at] == HOST and code.body_around(at) == function.body:
            message = "a host function cannot have a __shared__ variable"
            yield code.source.diagnostic(at, "error", message)


def _faults(code: Code, event: Event) -> Iterator[tuple[str, str]]:
    symbol, declared = event.symbol, code.unit.declared
    if event.kind != Kind.CALL:
        if event.kind == Kind.STORE and declared.memory_of(symbol) not in (None, Memory.MANAGED):
            name = variable_name(symbol)
            yield "warning", f"this writes the host's copy of {name}; use cudaMemcpyToSymbol"
    elif code.is_stand_in(symbol):
        verb = "launch" if _is_launched(code, event) else "call"
        yield "error", f"host code cannot {verb} the __device__ function {readable(symbol)}"
    elif code.program.mentions(symbol, _STUB):
        if not is_in_launch(code, event) and code.origin(symbol) == Origin.WRITTEN:
            yield "error", f"the kernel {readable(symbol)} can only be called with <<<...>>>"
    elif code.origin(symbol) == Origin.WRITTEN and _is_launched(code, event):
        yield "error", f"{readable(symbol)} is not a __global__ function, and cannot be launched"


def _is_launched(code: Code, call: Event) -> bool:
    """g++ puts a call at its parenthesis, and clang at its callee."""
    source, name = code.source, name_of(call.symbol)[-1:]
    return any(
        source.words[launch.start + 1] == "<"
        and (source.words[launch.start],) == name
        and not {launch.start, source.partner[launch[-1]]}.isdisjoint(code.tokens(call))
        for launch in code.unit.launches
    )
