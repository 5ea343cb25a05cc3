"""Turns `k<<<grid, block>>>(a)` into `(::cuda4cpu::Launch(LINE, grid, block), k(a))`."""

from .source import CLOSERS, Source
from .words import BEFORE_EXPRESSION, is_name

_OPEN, _CLOSE = ["<"] * 3, [">"] * 3


def rewrite_launches(source: Source) -> None:
    words = source.words
    for at in source.find({"<"}, range(source.count)):
        is_launch = words[at : at + 3] == _OPEN and words[at - 1] not in ("operator", "<")
        if is_launch and (problem := _rewrite(source, at)):
            source.report(at, "error", problem)


def _rewrite(source: Source, opener: int) -> str:
    """Rewrites one launch, or says what is wrong with it."""
    callee = range(_callee_start(source, opener), opener)
    if not callee:
        return "expected a kernel before '<<<'"
    closer = _closer(source, opener + 3)
    if closer is None:
        return "expected '>>>' to end the launch configuration"
    call = closer + 3
    if source.words[call] != "(" or source.partner[call] == call:
        return "expected the kernel's arguments, in parentheses, after '>>>'"
    configuration = source.split_at_commas(opener + 3, closer)
    # Comparisons can pass for template arguments, so the upper limit is left to the compiler.
    if "," not in source.words[opener:closer] or not all(configuration):
        return "a launch configuration is <<<grid, block[, shared bytes[, stream]]>>>"

    line = source.lines[callee.start].number
    source.erase(range(callee.start, opener + 3))
    source.erase(range(closer, call))
    source.replace(callee.start, f"(::cuda4cpu::Launch({line},")
    source.replace(call - 1, f"),{source.place(callee.start)}{source.spell(callee)}")
    source.insert_after(source.partner[call], ")")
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


def _callee_start(source: Source, end: int) -> int:
    """The start of the postfix expression that ends before a token."""
    words = source.words
    at = end
    while True:
        word = words[at - 1]
        if word in (")", "]"):
            opener = source.partner[at - 1]
            if at < end and _ends_statement_head(source, opener):
                return at
            at = opener
        elif word == ">" and (opener := _template_opener(source, at - 1)) >= 0:
            at = opener
        elif is_name(word) and word not in BEFORE_EXPRESSION:
            at -= 1 + (words[at - 2] == "template")
            if words[at - 1] not in ("::", ".", "->"):
                return at
            at -= 1
        else:
            return at


def _ends_statement_head(source: Source, opener: int) -> bool:
    """Whether a group is the `(x)` of `if (x)`, a cast to void or an attribute."""
    before, _, first = (source.words[opener + shift] for shift in (-1, 0, 1))
    return before in ("if", "while", "for", "switch", "constexpr") or first in ("void", "[")


def _template_opener(source: Source, at: int) -> int:
    words = source.words
    depth = 0
    outermost = -1  # stands in when a `>>` among the arguments is a shift
    while at >= 0 and words[at] not in (";", "{", "(", "["):
        if words[at] == ">":
            depth += 1
        elif words[at] == "<" and is_name(words[at - 1]) and words[at + 1] != "<":
            depth -= 1
            outermost = at
            if depth == 0:
                return _widen_past_comparison(source, at)
        at = source.partner.get(at, at) - 1
    return outermost


def _widen_past_comparison(source: Source, opener: int) -> int:
    """In `k<N < 4>` the nearest `<` is a comparison: no callee follows a `<`."""
    words = source.words
    if words[opener - 2] == "<" and is_name(words[opener - 3]):
        return opener - 2
    return opener
