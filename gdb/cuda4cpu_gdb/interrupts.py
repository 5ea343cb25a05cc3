"""Lets Ctrl-C reach a worker that runs alone.

Workers block SIGINT, which is for the program's own threads. While gdb holds those, nobody would
take it. gdb is the worker's tracer and this code runs inside gdb, so it can lift the block.
"""

import ctypes
import signal

import gdb

from . import target

_GET_MASK, _SET_MASK = 0x420A, 0x420B  # PTRACE_GETSIGMASK, PTRACE_SETSIGMASK
_INTERRUPT = 1 << signal.SIGINT - 1
_ptrace = ctypes.CDLL(None).ptrace
_ptrace.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_long, ctypes.c_void_p]
_opened: set[int] = set()


def _block(thread: int, blocked: bool) -> bool:
    """Whether that has changed anything. It cannot for a thread that is running or remote."""
    mask = ctypes.c_uint64()
    if _ptrace(_GET_MASK, thread, ctypes.sizeof(mask), ctypes.byref(mask)):
        return False
    if bool(mask.value & _INTERRUPT) == blocked:
        return False
    mask.value ^= _INTERRUPT
    return not _ptrace(_SET_MASK, thread, ctypes.sizeof(mask), ctypes.byref(mask))


def admit() -> None:
    """As the selected thread resumes."""
    if gdb.parameter("scheduler-locking") in ("on", "step") and gdb.selected_thread():
        thread = target.os_thread(gdb.selected_thread())
        if _block(thread, False):
            _opened.add(thread)


def restore() -> None:
    """Once the program has stopped."""
    while _opened:
        _block(_opened.pop(), True)
