"""Reads symbols in the Itanium C++ ABI's mangling."""

import os
import re
from collections.abc import Callable
from functools import cache, lru_cache

Name = tuple[str, ...]

# Also a vtable, a construction vtable or a thunk, which go by the name of their class or function.
_START = re.compile(r"_Z(?:T[VTC]|T(?:[hvc]|n?\d+_)+)?(N[rVK]*[RO]?)?")
_PART = re.compile(r"L?(B)?(\d+)|(S[tabsiod])|([CD]I?\d)|([a-z][a-zA-Z])")
_LOCAL_END = re.compile(r"(?:B\d+\w+?)?(?:_\d|__\d+_)?(?:\.\w+)*")
_NEW_OR_DELETE = ("_Znw", "_Zna", "_Zdl", "_Zda")
_CLOSURE = re.compile(r"M?(?:Ul|\d\$_)")
_CLOSURE_MEMBER = re.compile(r"(?:Ul.*E\d*_|\$_\d+)(?:cl|cv|4_FUN|8__invoke)")


def name_of(symbol: str) -> Name:
    """`(ns, f)` for `ns::f(int)`. It ends with the first template, and is empty for a local thing.

    Every operator is `operator`, and a constructor or a destructor has the name of its class.
    """
    return _read_name(symbol)[0]


@lru_cache(maxsize=1 << 16)
def _read_name(symbol: str) -> tuple[Name, int]:
    """Also gives where the name ends."""
    if not (start := _START.match(symbol)) or symbol.startswith(_NEW_OR_DELETE):
        return (symbol,), len(symbol)
    name: list[str] = []
    at = start.end()
    while part := _PART.match(symbol, at):
        is_tag, length, standard, special, operator = part.groups()
        end = part.end() + int(length or 0)
        word = symbol[part.end() : end] if length else "std" if standard else "operator"
        if word.startswith("$_"):
            break
        at = end
        if not is_tag and not word.startswith("_GLOBAL__N"):
            name.append(name[-1] if special and name else word)
        if special or operator or not (start[1] or standard == "St"):
            break
    return tuple(name), at


def is_local(symbol: str) -> bool:
    """Whether it belongs to a lambda, or to something that a function declares."""
    return symbol.startswith("_ZZ") or bool(_CLOSURE.match(symbol, _read_name(symbol)[1]))


def is_lambda(symbol: str) -> bool:
    return is_local(symbol) and bool(_CLOSURE_MEMBER.search(symbol))


def variable_name(symbol: str) -> str:
    """With its namespaces. A static local has only its own name."""
    if not symbol.startswith("_ZZ"):
        return "::".join(name_of(symbol))
    for found in re.finditer(r"E(\d+)", symbol):
        end = found.end() + int(found[1])
        if end <= len(symbol) and _LOCAL_END.fullmatch(symbol, end):
            return symbol[found.end() : end]
    return symbol


@lru_cache(maxsize=4096)
def demangle(symbol: str) -> str:
    """The C++ name of a symbol. Any other name comes back as it is."""
    return _demangler()(symbol) if symbol.startswith("_Z") else symbol


@cache
def _demangler() -> Callable[[str], str]:
    import ctypes

    # Our runtime needs libstdc++, so it is there wherever this package is.
    cxa_demangle = ctypes.CDLL("libstdc++.so.6")["__cxa_demangle"]
    cxa_demangle.restype = ctypes.c_void_p
    free = ctypes.CDLL(None).free

    def call(name: str) -> str:
        result = cxa_demangle(os.fsencode(name), None, None, None)
        if not result:
            return name
        text = os.fsdecode(ctypes.string_at(result))
        free(ctypes.c_void_p(result))
        return text

    return call
