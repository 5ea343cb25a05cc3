"""Turns `k<<<grid, block>>>(a)` into `(::cuda4cpu::Launch(LINE, grid, block), k(a))`."""

from .expressions import postfix_start
from .source import CLOSERS, Source
from .words import is_name

_OPEN, _CLOSE = ["<"] * 3, [">"] * 3


def rewrite_launches(source: Source) -> list[range]:
    """Returns each launch, from its kernel to the end of its arguments."""
    words = source.words
    launches: list[range] = []
    for at in source.find({"<"}, range(source.count)):
        is_launch = words[at : at + 3] == _OPEN and words[at - 1] not in ("operator", "<")
        if is_launch and (problem := _rewrite(source, at, launches)):
            source.report(at, "error", problem)
    return launches


def _rewrite(source: Source, opener: int, launches: list[range]) -> str:
    """Rewrites one launch, or says what is wrong with it."""
    callee = range(postfix_start(source, opener), opener)
    if not callee:
        return "expected a kernel before '<<<'"
    closer = _closer(source, opener + 3)
    if closer is None:
        return "expected '>>>' to end the launch configuration"
    call = closer + 3
    if source.words[call] != "(" or source.partner[call] == call:
        return "expected the kernel's arguments, in parentheses, after '>>>'"
    configuration = source.split_at_commas(opener + 3, closer)
    # Comparisons can pass for template arguments, so counting is left to the compiler.
    if not all(configuration):
        return "a launch configuration is <<<grid, block[, shared bytes[, stream]]>>>"

    line = source.lines[callee.start].number
    source.erase(range(callee.start, opener + 3))
    source.erase(range(closer, call))
    source.replace(callee.start, f"(::cuda4cpu::Launch({line},")
    source.replace(call - 1, f"),{source.place(callee.start)}{source.spell(callee)}")
    source.insert_after(source.partner[call], ")")
    launches.append(range(callee.start, source.skip(call)))
    return ""


def _closer(source: Source, at: int) -> int | None:
    """The `>>>` of a configuration, which may itself hold `a<b<c<int>>>()`."""
    words = source.words
    candidates = []
    depth = 0
    while words[at] not in (";", "") and words[at] not in CLOSERS and words[at : at + 3] != _OPEN:
        if words[at : at + 3] == _CLOSE and words[at + 3] != ">":
            if depth <= 0:
                return at
            candidates.append(at)
        if words[at] == "<" and is_name(words[at - 1]) and words[at + 1] != "<":
            depth += 1
        elif words[at] == ">":
            depth -= 1
        at = source.skip(at)
    called = [at for at in candidates if words[at + 3] == "("]
    return (called or candidates)[-1] if candidates else None
