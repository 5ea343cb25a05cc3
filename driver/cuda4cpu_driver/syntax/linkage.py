"""Lets several sources define device variables of one name, and still lets `extern` find one.

nvcc gives each source its own copy, unless it is asked for relocatable device code. Serving both
at once spares the user that switch.
"""

from collections.abc import Iterator

from .declarations import Declaration, Scope, walk
from .declarators import Declarator, all_declarators, first_specifier
from .source import Source
from .variables import is_device_variable

_HAS_LINKAGE_ALREADY = frozenset(("static", "extern", "inline", "template", "constexpr"))


def set_linkage(source: Source, declarations: list[Declaration]) -> None:
    declared_extern = {
        (*declaration.scope, source.words[declarator.last_name])
        for declaration in walk(declarations)
        if is_device_variable(source, declaration) and "extern" in declaration.specifiers
        for declarator, _ in all_declarators(source, declaration.tokens[:-1])
    }
    merged_code_uses: set[str] | None = None
    for definition in _external_definitions(source, declarations):
        declarators = [found for found, _ in all_declarators(source, definition.tokens[:-1])]
        names = [(*definition.scope, source.words[found.last_name]) for found in declarators]
        if declared_extern.intersection(names) or not all(
            _is_plain(source, found) for found in declarators
        ):
            continue
        if merged_code_uses is None:
            merged_code_uses = _words_in_merged_code(source, declarations)
        first, last = first_specifier(source, definition.tokens), definition.tokens[-1]
        if any(name[-1] in merged_code_uses for name in names):
            # The linker keeps one copy of that code, so there must be one of the variable too.
            source.insert_before(first, "__attribute__((weak))")
        else:
            source.insert_before(first, "static")
            source.insert_after(last, source.generated(last, " ".join(map(_export, names))))


def _external_definitions(source: Source, declarations: list[Declaration]) -> Iterator[Declaration]:
    """Leaves out those in an unnamed namespace or an `extern "C"` block."""
    for declaration in declarations:
        if declaration.kind == "namespace":
            if declaration.members and declaration.members[0].scope != declaration.scope:
                yield from _external_definitions(source, declaration.members)
        elif is_device_variable(source, declaration) and _HAS_LINKAGE_ALREADY.isdisjoint(
            declaration.specifiers
        ):
            yield declaration


def _is_plain(source: Source, declarator: Declarator) -> bool:
    """Whether a variable has a simple name and is not const, which would make it internal."""
    words = source.words
    if len(declarator.name) != 1 or not words[declarator.last_name].isascii():
        return False
    at = declarator.last_name - 1
    while words[at] not in ("const", "*", ";", "{", "}", ""):
        at -= 1
    return words[at] != "const" and "\\" not in words[declarator.last_name]


def _words_in_merged_code(source: Source, declarations: list[Declaration]) -> set[str]:
    """The words of the inline functions and templates in headers."""
    found: set[str] = set()
    for function in walk(declarations):
        if function.kind == "function" and source.lines[function.tokens.start].segment.depth:
            specifiers = set(function.specifiers)
            is_inline = bool(specifiers & {"inline", "template", "constexpr"})
            if function.in_class or (is_inline and "static" not in specifiers):
                found.update(source.words[function.body.start : function.body.stop])
    return found


def _export(name: Scope) -> str:
    """Gives a static variable the symbol that it would have had, in the Itanium ABI's mangling."""
    scope = "".join(f"{len(part)}{part}" for part in name[:-1])
    own = f"{len(name[-1])}{name[-1]}"
    external, internal = (
        (f"_ZN{scope}{own}E", f"_ZN{scope}L{own}E") if scope else (name[-1], f"_ZL{own}")
    )
    return (
        f'extern decltype({name[-1]}) __cuda_export_{name[-1]} __asm__("{external}") '
        f'__attribute__((weak, alias("{internal}")));'
    )
