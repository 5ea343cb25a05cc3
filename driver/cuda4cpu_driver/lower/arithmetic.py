"""Gives shifts, divisions and conversions a GPU's results; see cuda4cpu/arithmetic.h.

What is left as it is reports itself at run time, if it ever comes to such operands.
"""

from collections.abc import Container, Iterator
from itertools import takewhile

from ..facts.program import Kind
from ..syntax.expressions import casts_in, ends_statement_head, postfix_start, statement_around
from ..syntax.source import CLOSERS, Source
from ..syntax.words import BUILTIN_TYPES, CLASS_KEYS, is_name
from .code import Code

_OURS = "::cuda4cpu::detail::"
_IN_PLACE = {
    Kind.SHIFT: ("<<=", ">>="),
    Kind.DIVISION: ("/=", "%="),
    Kind.CONVERSION: ("+=", "-=", "*=", "/="),
}
_DECLARE_TYPES = CLASS_KEYS | {"enum", "typedef", "using"}


def lower_arithmetic(
    code: Code, source: Source, kinds: Container[Kind], spared: Container[tuple[str, int]]
) -> set[tuple[str, int]]:
    """Returns the lines that it has edited. It leaves the `spared` ones alone."""
    places = {
        (event.kind, event.place)
        for symbol in code.written
        for event in code.program.function(symbol).events
        if event.kind in kinds and event.place[:2] not in spared
    }
    operators: dict[int, str] = {}
    conversions: dict[range, str] = {}
    lines = set()
    for kind, place in places:
        for at in code.places.at(*place):
            if kind == Kind.CONVERSION:
                conversions.update(_conversions(code, at))
            if source.column(at) == place.column:
                operators.update(_operator(source, at, kind))
            lines.add((place.file, place.line))
    for operand in sorted(conversions, key=lambda each: (each.start, -each.stop)):
        if not source.is_replaced(operand[0]) and not source.is_replaced(operand[-1]):
            source.wrap(operand, f" {_OURS}saturated<{conversions[operand]}>(", ")")
    for at, text in operators.items():
        if not source.is_replaced(at):
            source.insert_before(at, text)
    return lines


def _operator(source: Source, at: int, kind: Kind) -> Iterator[tuple[int, str]]:
    word = source.words[at] + source.words[at + 1] * (kind == Kind.SHIFT)
    if word in _IN_PLACE[kind]:
        yield at, f" << {_OURS}InPlace() "
    elif word in ("<<", ">>", "/", "%") and kind != Kind.CONVERSION:
        yield at, f" {'<<' if kind == Kind.SHIFT else '/'} {_OURS}OnGpu() "


def _conversions(code: Code, at: int) -> list[tuple[range, str]]:
    """The operands that may be converted at a token, each with the type that it is given."""
    source = code.source
    statement = statement_around(source, at)
    casts = [
        each for each in casts_in(source, statement, code.unit.type_names) if at in each.tokens
    ]
    found = [(each.operand, source.spell(each.type)) for each in casts]
    if not any(source.words[each.type[-1]] not in ("float", "double") for each in casts):
        found += _implicit(code, statement, at)
    return found


def _implicit(code: Code, statement: range, at: int) -> list[tuple[range, str]]:
    """The assigned, initial or returned value that has this token outside any call."""
    source, words = code.source, code.source.words
    operator = source.partner[at] if words[at] in CLOSERS else at
    while operator >= statement.start and words[operator] not in ("=", ",", "[", "return"):
        is_call = is_name(words[operator - 1]) or words[operator - 1] in (")", "]", ">")
        is_call &= words[operator - 1] != "return"
        if words[operator] == "(" and operator < at < source.partner[operator] and is_call:
            return []
        operator -= 1
        if words[operator] in CLOSERS:
            operator = source.partner[operator] - 1
    if words[operator] not in ("=", "return"):
        return []
    end = operator + 1
    while words[end] not in (",", ";", "") and words[end] not in CLOSERS:
        end = source.skip_template_arguments(end) if words[end] == "<" else source.skip(end)
    value = [words[each] for each in source.outermost(operator + 1, end)]
    if not value or "{" in value or value.count("?") != value.count(":"):
        return []
    if words[operator] == "=":
        wanted = _assigned_type(source, statement, operator)
    else:
        wanted = _returned_type(code, operator) * (words[end] == ";")
    return [(range(operator + 1, end), wanted)] if wanted else []


def _assigned_type(source: Source, statement: range, operator: int) -> str:
    words = source.words
    start = postfix_start(source, operator)
    if words[start - 1] == "*" and not is_name(words[start - 2]):
        start -= 1
    follows_cast = words[start - 1] == ")" and not ends_statement_head(
        source, source.partner[start - 1]
    )
    if start == operator or follows_cast or "auto" in words[statement.start : operator]:
        return ""
    return f"decltype({source.spell(range(start, operator))})"


def _returned_type(code: Code, at: int) -> str:
    """Nothing if it may be another type in the body, or in another instance of a template."""
    function = code.unit.declaration_at(at)
    if not function or code.body_around(at) != function.body:
        return ""
    words = function.type_words
    if function.template_heads:
        words = list(takewhile(lambda word: word != ">", words[::-1]))[::-1]
    is_plain = not (
        function.template_heads
        or function.in_class
        or code.source.find(_DECLARE_TYPES, function.body)
    )
    fits = all(w in BUILTIN_TYPES or (is_plain and (is_name(w) or w == "::")) for w in words)
    return " ".join(words) if fits and "auto" not in words else ""
