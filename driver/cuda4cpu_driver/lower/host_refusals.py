"""Refuses the host code that nvcc refuses: calls of the device's functions."""

import re
from collections.abc import Callable, Iterator

from ..declared import Memory
from ..diagnostics import Diagnostic
from ..facts.program import Event, Kind
from ..mangling import is_local, name_of, variable_name
from ..syntax.spaces import DEVICE, HOST
from .code import Code, Origin
from .library import DEVICE_ONLY
from .refusals import Rules, readable, turns_checks_off

_STUB = "_ZN8cuda4cpu5start"  # what a kernel's stub calls
_LIBRARIES = ("_ZNSt", "_ZNKSt", "_ZSt", "_ZN9__gnu_cxx", "_ZN8cuda4cpu")


def check_host_code(code: Code, rules: Rules, read: Callable[[str], bytes]) -> list[Diagnostic]:
    """`read` gives the content of a source file."""
    found = {}
    for symbol in code.program.symbols:
        if symbol.startswith(_LIBRARIES) or code.origin(symbol) != Origin.WRITTEN:
            continue
        home = code.home(symbol) or 0
        space = code.unit.spaces[home]
        if space == DEVICE or code.source.is_system(home) or code.is_stand_in(symbol):
            continue
        kinds = (Kind.CALL, Kind.LOAD, Kind.STORE) if space == HOST else (Kind.CALL,)
        for event in code.program.events(symbol, *kinds):
            for severity, message in _faults(code, rules, event) if event.symbol else ():
                place = event.place
                if place.line and (space == HOST or not turns_checks_off(read(place.file))):
                    is_sure = space == HOST or _is_plain(code, symbol, event.symbol)
                    severity = severity if is_sure else "warning"
                    found[place[:2], message] = Diagnostic(*place, severity, message)
    return [*_shared_variables(code), *found.values()]


def _is_plain(code: Code, caller: str, callee: str) -> bool:
    """Whether nvcc surely checks this call of a function for both sides."""
    declaration = code.declaration(caller)
    is_marked = declaration and declaration.qualifiers >= {"__host__", "__device__"}
    may_be_for_device = is_local(caller) or "<" in readable(caller)
    return bool(is_marked) and not may_be_for_device and not _is_structor(callee)


def _is_structor(symbol: str) -> bool:
    """nvcc lets most implicit calls of constructors and destructors pass."""
    return bool(re.search(r"\b(\w+)(?:<.*>)?::~?\1[(<]", readable(symbol)))


def _shared_variables(code: Code) -> Iterator[Diagnostic]:
    """In HIP a lambda needs no qualifier to be the device's."""
    for at in code.source.find({"__shared__"}, range(code.source.count)):
        function = code.unit.declaration_at(at)
        if function and code.unit.spaces[at] == HOST and code.body_around(at) == function.body:
            message = "a host function cannot have a __shared__ variable"
            yield code.source.diagnostic(at, "error", message)


def _faults(code: Code, rules: Rules, event: Event) -> Iterator[tuple[str, str]]:
    symbol, declared = event.symbol, code.unit.declared
    if event.kind != Kind.CALL:
        is_shadow = declared.memory_of(symbol) not in (None, Memory.MANAGED)
        if is_shadow and name_of(symbol) not in declared.constants:
            verb, way = ("writes", "To") if event.kind == Kind.STORE else ("reads", "From")
            name = variable_name(symbol)
            yield "warning", f"this {verb} the host's copy of {name}; use cudaMemcpy{way}Symbol"
    elif _is_intrinsic(code, event) and not rules.allows_host_code:
        yield "error", f"host code cannot call the __device__ function {name_of(symbol)[-1]}"
    elif code.is_stand_in(symbol) or _is_empty(code, symbol) or _is_only_declared(code, symbol):
        verb = "launch" if _is_launched(code, event) else "call"
        yield "error", f"host code cannot {verb} the __device__ function {readable(symbol)}"
    elif code.program.mentions(symbol, _STUB):
        if not code.launches_at(event) and code.origin(symbol) == Origin.WRITTEN:
            yield "error", f"the kernel {readable(symbol)} can only be called with <<<...>>>"
    elif code.origin(symbol) == Origin.WRITTEN and _is_launched(code, event):
        yield "error", f"{readable(symbol)} is not a __global__ function, and cannot be launched"


def _is_intrinsic(code: Code, call: Event) -> bool:
    name = name_of(call.symbol)
    return (
        len(name) == 1
        and bool(DEVICE_ONLY.fullmatch(name[0]))
        and code.origin(call.symbol) in (Origin.TOOLKIT, Origin.UNDEFINED)
        and not code.unit.declared.is_for_host(call.symbol)
    )


def _is_empty(code: Code, symbol: str) -> bool:
    """Of the device's functions, these have no stand-in."""
    own = code.declaration(symbol)
    return bool(
        own
        and len(own.body) == 2
        and "__global__" not in own.qualifiers
        and code.space(symbol) == DEVICE
        and not is_local(symbol)
        and not own.is_constexpr
        and not _is_structor(symbol)
    )


def _is_only_declared(code: Code, symbol: str) -> bool:
    declared = code.unit.declared
    return (
        code.origin(symbol) == Origin.UNDEFINED
        and symbol.startswith("_Z")  # else the C library may have it too
        and name_of(symbol)[-1:] != ("operator",)
        and name_of(symbol) not in declared.kernels
        and declared.is_for_device(symbol)
        and not declared.is_for_host(symbol)
    )


def _is_launched(code: Code, call: Event) -> bool:
    """g++ puts a call at its parenthesis, and clang at its callee."""
    source, name = code.source, name_of(call.symbol)[-1:]
    return any(
        source.words[launch.start + 1] == "<"
        and (source.words[launch.start],) == name
        and not {launch.start, source.partner[launch[-1]]}.isdisjoint(code.tokens(call))
        for launch in code.launches_at(call)
    )
