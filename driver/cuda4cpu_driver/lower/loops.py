"""The loops of device code: finding them, and adding a call to each of their turns."""

from collections import defaultdict
from typing import NamedTuple

from ..syntax.source import Source
from ..syntax.spaces import HOST
from ..syntax.statements import Statement, clauses, is_assignment, loops_in
from ..syntax.words import can_end_type, is_name, word_set
from .code import Code

_COMPARISONS = word_set("< > <= >= !=")
_LOADS = word_set("[ -> ?")


class Region(NamedTuple):
    """A function, with the lambdas and the local classes that it holds."""

    tokens: range
    escaped: set[str]  # in any of its instances
    loops: list[Statement]


def find_regions(code: Code) -> list[Region]:
    source, spaces = code.source, code.unit.spaces
    escaped: dict[range, set[str]] = defaultdict(set)
    for symbol in code.written:
        home = code.home(symbol) or 0
        if spaces[home] == HOST:  # such as a constexpr function
            declaration = code.declaration(symbol)
            tokens = declaration and (declaration.body or declaration.tokens)
        else:
            end = spaces.find(HOST, home)
            tokens = range(spaces.rfind(HOST, 0, home) + 1, end if end >= 0 else source.count)
        if tokens:
            escaped[tokens] |= code.program.function(symbol).escaped
    regions: list[Region] = []
    for tokens in sorted(escaped, key=lambda each: (each.start, -each.stop)):
        if regions and tokens.start in regions[-1].tokens:
            regions[-1].escaped.update(escaped[tokens])
        else:
            loops = [each for each in loops_in(source, tokens) if not _runs_once(source, each)]
            regions.append(Region(tokens, escaped[tokens], loops))
    return regions


def _runs_once(source: Source, loop: Statement) -> bool:
    return loop.kind != "for" and source.spell(loop.header[1:-1]) in ("0", "false")


def is_range_for(source: Source, loop: Statement) -> bool:
    return loop.kind == "for" and len(clauses(source, loop)) != 3


def changed_names(source: Source, tokens: range) -> set[str]:
    """The names that stand as the whole target of an assignment, a `++` or a `--`."""
    words = source.words
    names = set()
    for at in tokens:
        if words[at] in ("++", "--") and not can_end_type(words[at - 1]):
            names.add(words[at + 1])
        elif words[at] in ("++", "--") or is_assignment(source, at):
            names.add(words[at - 1 - (words[at] in ("<=", ">="))])
    return set(filter(is_name, names))


def control_of(source: Source, loop: Statement) -> tuple[range, range, range]:
    """A loop's condition, its step, and the rest of its body. Any may be empty.

    The step of a `while` is its last statement, if every turn comes to that.
    """
    body, none = loop.parts[0], range(0)
    if loop.kind == "for":
        _, condition, step = (none,) * 3 if is_range_for(source, loop) else clauses(source, loop)
        return condition, step, body.tokens
    last = body.parts[-1] if body.kind == "{" and body.parts else body
    if last.kind or source.find({"continue", "goto"}, body.tokens):
        return loop.header, none, body.tokens
    return loop.header, last.tokens, range(body.tokens.start, last.tokens.start)


def is_counted(source: Source, loop: Statement, escaped: set[str]) -> bool:
    """Whether its step alone takes a local variable towards a bound."""
    condition, step, rest = control_of(source, loop)
    tested, stepping = ({source.words[at] for at in each} for each in (condition, step))
    in_body = changed_names(source, rest) | changed_names(source, condition)
    return (
        bool((tested & changed_names(source, step)) - escaped)
        and not tested.isdisjoint(_COMPARISONS)
        and tested.isdisjoint(("||", "or", "?", *in_body))
        and stepping.isdisjoint((*_LOADS, *in_body))
        and not any(source.words[at] == "*" and is_assignment(source, at - 1) for at in step)
        and not any(source.words[at] == "=" and not _has_name(source, at, step) for at in step)
    )


def _has_name(source: Source, operator: int, step: range) -> bool:
    """Whether the target of an assignment is also among its operands."""
    return source.words[operator - 1] in source.words[operator + 1 : step.stop]


def site_of(source: Source, at: int) -> str:
    return f"{{__builtin_FILE(), {source.lines[at].number}, 0}}"


def call_between_turns(source: Source, loop: Statement, calls: list[str]) -> None:
    """Not before the first, so that a loop which is over at once costs nothing."""
    opener, closer = loop.header[0], loop.header[-1]
    call = source.generated(opener, ", ".join(calls))
    if loop.kind == "do":
        source.insert_after(opener, f"{call},")
    elif is_range_for(source, loop):
        source.wrap(loop.parts[0].tokens, f"{{{call};", "}")
    elif loop.kind == "for":
        source.insert_before(closer, "," * bool(clauses(source, loop)[2]) + call)
    else:  # the condition may be a declaration, which takes no comma
        source.replace(loop.tokens.start, "for")
        source.insert_after(opener, ";")
        source.insert_before(closer, f";{call}")
