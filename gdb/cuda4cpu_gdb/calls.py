"""Calls of functions in breakpoints' conditions.

Before version 15, gdb aborts if other threads run during such a call. So there it is told to stop
all threads at each event, and only the calling one runs until the call returns.
"""

import contextlib
import math
import re
from collections.abc import Callable

import gdb

from . import printers, target, text
from .model import gates
from .model.coordinates import UserError

_IS_OLD = int(re.findall(r"(\d+)\.\d", gdb.VERSION)[0]) < 15
# The program may have no copy of these, or only one for doubles. Python is quicker, too.
_TESTS: dict[str, Callable[[float], bool]] = {
    "isnan": math.isnan,
    "isinf": math.isinf,
    "isfinite": math.isfinite,
    "signbit": lambda number: math.copysign(1, number) < 0,
}
_PURE_CALL = re.compile(
    rf"""("(?:\\.|[^"\\])*")|(?<![\w.>:$])(?:(?:std)?::)?({"|".join(gates.PURE)})(?=\s*\()"""
)


class _Calls:
    depth = 0
    locking: str | None = None  # the setting to go back to


_calls = _Calls()


class _Pure(gdb.Function):
    """What a function of <cmath> stands for in a condition while the program runs."""

    def __init__(self, name: str) -> None:
        super().__init__(f"_cuda4cpu_{name}")
        self._name = name

    @target.explaining
    def invoke(self, *arguments: gdb.Value) -> gdb.Value | bool:
        number = printers.as_number(arguments[0]) if len(arguments) == 1 else None
        if number is None:
            raise UserError(f"In a condition, {self._name} takes one number.")
        if self._name in _TESTS:
            return _TESTS[self._name](number)
        return gdb.Value(abs(number))


def register() -> None:
    for name in gates.PURE:
        _Pure(name)
    if _IS_OLD:
        with contextlib.suppress(gdb.error):  # it is too late once there is a process
            gdb.execute("maintenance set target-non-stop off")


def without_pure_calls(condition: str) -> str:
    return _PURE_CALL.sub(lambda found: found[1] or f"$_cuda4cpu_{found[2]}", condition)


def is_impossible(condition: str) -> bool:
    """Whether the condition calls a function, and this gdb would abort in that."""
    callees = re.findall(r"(?<![\w$])([A-Za-z_]\w*)\s*\(", without_pure_calls(condition))
    return (
        _IS_OLD
        and bool(set(callees) - {"sizeof", "alignof", "decltype"})
        and " is off" not in text.output_of("maintenance show target-non-stop")
    )


def is_under_way() -> bool:
    """gdb announces the resume for such a call like any other."""
    return _calls.depth > 0


def begin() -> None:
    _calls.depth += 1
    if _IS_OLD and _calls.locking is None:
        _calls.locking = str(gdb.parameter("scheduler-locking"))
        gdb.execute("set scheduler-locking on")


def end() -> None:
    _calls.depth = max(_calls.depth - 1, 0)
    if not _calls.depth and _calls.locking is not None:
        with contextlib.suppress(gdb.error):  # the call has ended the program
            gdb.execute(f"set scheduler-locking {_calls.locking}")
        _calls.locking = None
