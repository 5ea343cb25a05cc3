"""What gdb, the sanitizers and Valgrind need of a compilation."""

import re

from ..diagnostics import DriverError

_REFUSED = {
    "thread": "ThreadSanitizer cannot follow CUDA threads; cuda4cpu-check finds their races",
    "memory": "MemorySanitizer cannot see into the runtime; "
    "cuda4cpu-check and Valgrind find reads of uninitialized memory",
}


def requested(options: list[str]) -> set[str]:
    """The sanitizers that are on after these options."""
    names: set[str] = set()
    for option, _, values in (word.partition("=") for word in options):
        if option == "-fsanitize":
            names |= set(values.split(","))
        elif option == "-fno-sanitize":
            names = set() if values == "all" else names - set(values.split(","))
    return names


def refuse_unsupported(options: list[str]) -> None:
    for name in sorted(requested(options) & _REFUSED.keys()):
        raise DriverError(f"-fsanitize={name} is not supported: {_REFUSED[name]}")


def default_options(options: list[str], by_clang: bool) -> list[str]:
    """Options for a device source, which go before the user's."""
    # The sanitizers record where memory was allocated by following frame pointers.
    defaults = ["-fno-omit-frame-pointer"] * bool(requested(options))
    if by_clang:
        # Valgrind before 3.20 gives up on clang's DWARF 5.
        return [*defaults, "-fdebug-default-version=4"]
    # With frontiers, an optimizing g++ 12 marks no line of a template as a statement, and gdb moves
    # a breakpoint there on to the next function.
    return [*defaults, "-gno-statement-frontiers"]


def have_debug_information(options: list[str]) -> bool:
    levels = [word for word in options if re.fullmatch(r"-g(gdb|dwarf-?)?\d?", word)]
    return bool(levels and levels[-1] not in ("-g0", "-ggdb0"))


def are_for_debugging(options: list[str]) -> bool:
    """Whether they ask for debug information or a sanitizer."""
    return bool(requested(options)) or have_debug_information(options)
