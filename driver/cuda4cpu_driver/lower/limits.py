"""Refuses more shared or constant memory than a GPU's compiler allows."""

from collections.abc import Iterator

from ..declared import Memory
from ..diagnostics import Diagnostic
from ..mangling import name_of, variable_name
from ..objects.contents import Contents
from ..syntax.statements import declaration_around
from ..syntax.unit import Unit

_KB = 1024


def check_limits(unit: Unit, contents: Contents, for_hip: bool) -> list[Diagnostic]:
    return list(
        dict.fromkeys([*_shared(unit, contents, for_hip), *_constant(unit, contents, for_hip)])
    )


def _shared(unit: Unit, contents: Contents, for_hip: bool) -> Iterator[Diagnostic]:
    limit = (64 if for_hip else 48) * _KB
    for kernel in contents.kernels:
        if (total := sum(each.size for each in kernel.shared)) > limit:
            largest = max(kernel.shared, key=lambda each: each.size)
            message = (
                f"the kernel {'::'.join(kernel.name)} and its callees have {total:,} bytes of "
                f"static shared memory; the limit is {limit:,}, so make some extern __shared__"
            )
            yield unit.source.diagnostic(_declaration_of(unit, largest.name), "error", message)


def _declaration_of(unit: Unit, symbol: str) -> int:
    source, name = unit.source, variable_name(symbol).rpartition("::")[2]
    found = [
        at
        for mark in source.find({"__shared__"}, range(source.count))
        for at in source.find({name}, declaration_around(source, mark))
    ]
    function = name_of(f"_Z{symbol.removeprefix('_ZZ')}")[-1:]
    own = [
        at for at in found if (each := unit.declaration_at(at)) and each.full_name[-1:] == function
    ]
    return (own or found or [0])[0]


def _constant(unit: Unit, contents: Contents, for_hip: bool) -> Iterator[Diagnostic]:
    symbols = [each.storage for each in contents.variables if each.memory == Memory.CONSTANT]
    if (total := sum(each.size for each in symbols)) > 64 * _KB and not for_hip:
        name = variable_name(max(symbols, key=lambda each: each.size).name).rpartition("::")[2]
        at = next(each.at for each in unit.variables if each.memory and each.name[-1] == name)
        message = f"this source has {total:,} bytes of __constant__ data; the limit is 65,536"
        yield unit.source.diagnostic(at, "error", message)
