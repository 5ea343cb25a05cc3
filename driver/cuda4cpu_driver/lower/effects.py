"""Where device code may see what other threads, or time, do meanwhile; and what it changes."""

import re
from functools import cached_property

from ..facts.program import Event, Kind
from ..mangling import name_of
from .code import Code, Origin

# The names here are those of our own functions, and a function is ours by its file.
_WATCHING_IN_RUNTIME = frozenset(
    "clock clock64 cuda4cpu_clock __nanosleep test_phase cuda4cpu_check_fence".split()
)
# Not the clocks: a loop that reads one ends by itself.
_HARMLESS_IN_RUNTIME = re.compile(
    r"__syncthreads\w*|__activemask|__nanosleep|warp_call|tiny_sum|cuda4cpu_check_\w+|__builtin_\w+"
)
_HARMLESS_IN_TOOLKIT = re.compile(
    r"__(threadfence|syncwarp|shfl|ballot|any|all|activemask|ld)\w*|__nv_atomic_(load_n|thread_fence)"
)
_ATOMIC = re.compile(r"atomic[A-Z]\w*")
# Made again with the same constant, these change nothing more.
_SETTLING_ATOMIC = re.compile(r"atomic(CAS|Exch|Min|Max|And|Or)(_block|_system)?")
_COUNTING_ATOMIC = re.compile(r"atomic(Add|Sub|Xor)(_block|_system)?")
_ZERO = re.compile(r"0[.0]*(e\+0+)?")
PROBE = "cuda4cpu_check_probe"


def own_name(code: Code, symbol: str, origin: Origin) -> str:
    """A function's name if it has this origin, and else nothing."""
    return "".join(name_of(symbol)[-1:]) if code.origin(symbol) == origin else ""


class Effects:
    def __init__(self, code: Code) -> None:
        self.code = code

    def watches(self, event: Event) -> bool:
        if event.kind == Kind.CALL:
            return event.symbol in self.watchers and self._passes_on_sight(event)
        return self._is_watch(event)

    def changes(self, event: Event) -> bool:
        """Whether it may change more than the thread's local variables."""
        if event.kind == Kind.CALL:
            return event.symbol in self._changers and not self._is_harmless(event)
        return event.kind in (Kind.STORE, Kind.INDIRECT_CALL)

    @cached_property
    def watchers(self) -> set[str]:
        code = self.code
        seeds = [
            symbol
            for symbol in code.live
            if any(map(self._is_watch, code.program.function(symbol).events))
            or own_name(code, symbol, Origin.UNDEFINED) in _WATCHING_IN_RUNTIME
            or (
                code.origin(symbol) == Origin.UNDEFINED and code.unit.declared.is_for_device(symbol)
            )
        ]
        return code.callers_of(seeds, self._passes_on_sight)

    @cached_property
    def _changers(self) -> set[str]:
        code = self.code
        seeds = [
            symbol
            for symbol in code.live
            if any(code.program.events(symbol, Kind.STORE, Kind.INDIRECT_CALL))
            or (
                code.origin(symbol) == Origin.UNDEFINED
                and not _HARMLESS_IN_RUNTIME.fullmatch(own_name(code, symbol, Origin.UNDEFINED))
            )
        ]
        return code.callers_of(seeds, lambda call: not self._is_harmless(call))

    @staticmethod
    def _is_watch(event: Event) -> bool:
        kinds = (Kind.VOLATILE_LOAD, Kind.FRESH_LOOK, Kind.INDIRECT_CALL)
        return event.kind in kinds and event.symbol != PROBE

    def _passes_on_sight(self, call: Event) -> bool:
        """An atomic function tells what it saw only by its result."""
        return not (
            call.drops_result
            and _ATOMIC.fullmatch(own_name(self.code, call.symbol, Origin.TOOLKIT))
        )

    def _is_harmless(self, call: Event) -> bool:
        name = own_name(self.code, call.symbol, Origin.TOOLKIT)
        return bool(
            _HARMLESS_IN_TOOLKIT.fullmatch(name)
            or (_SETTLING_ATOMIC.fullmatch(name) and call.literal)
            or (_COUNTING_ATOMIC.fullmatch(name) and _ZERO.fullmatch(call.literal))
        )
