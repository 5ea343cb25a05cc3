"""In a checked build, keeps any kernel's accesses from going unseen without a word."""

from .declarations import Declaration, walk
from .source import Source

_OPT_OUTS = frozenset(
    spelling
    for name in ("no_sanitize", "no_sanitize_thread", "disable_sanitizer_instrumentation")
    for spelling in (name, f"__{name}__")
)


def prove_instrumentation(source: Source, declarations: list[Declaration]) -> None:
    """Makes each kernel begin with a read that the checker expects to hear of."""
    for each in walk(declarations):
        if each.kind == "function" and "__global__" in each.qualifiers:
            opener = each.body[0]
            source.insert_after(opener, " (void)+::cuda4cpu_check_probe;")


def drop_opt_outs(source: Source) -> None:
    """These attributes are meant for a sanitizer. The checker only borrows its instrumentation."""
    words = source.words
    for start in source.find({"__attribute__", "["}, range(source.count)):
        for at in source.find(_OPT_OUTS, range(start, source.skip_attribute(start))):
            first = at - 2 * (words[at - 1] == "::")
            source.erase(range(first, source.skip(at + 1) if words[at + 1] == "(" else at + 1))
