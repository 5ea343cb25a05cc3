"""An outline of a translation unit: its namespaces, classes, functions and other declarations."""

from collections.abc import Iterator
from functools import cached_property

from .declarators import Declarator, find_declarator
from .source import CLOSERS, Source
from .words import CLASS_KEYS, QUALIFIERS, SPECIFIERS, is_name

MAX_NESTING = 200

Scope = tuple[str, ...]


class Declaration:
    """A `namespace` (or `extern "C"` block), a `class`, a `function` definition or an `other`."""

    def __init__(self, source: Source, start: int, scope: Scope, in_class: bool) -> None:
        self.kind = "other"
        self.scope = scope
        self.in_class = in_class
        self.has_c_linkage = False
        self.tokens = range(start, start)
        self.body = range(start, start)  # with its braces
        self.declarator = Declarator(range(start, start), start, False)
        self.qualifiers: set[str] = set()  # CUDA's, but not those in its body or initializer
        self.class_name = range(start, start)
        self.members: list[Declaration] = []
        self._source = source

    @property
    def head(self) -> range:
        return range(self.tokens.start, self.body.start if self.body else self.tokens.stop)

    @property
    def specifiers(self) -> list[str]:
        """The words before its name."""
        return self._source.words[self.tokens.start : self.declarator.name.start]

    @property
    def is_constexpr(self) -> bool:
        return not {"constexpr", "consteval"}.isdisjoint(self.specifiers)

    @property
    def type_words(self) -> list[str]:
        """The words before its name, without attributes and specifiers such as `static`."""
        source, found = self._source, []
        at = self.tokens.start
        while (at := source.skip_attributes(at)) < self.declarator.name.start:
            if source.words[at] not in SPECIFIERS:
                found.append(source.words[at])
            at += 1
        return found

    @cached_property
    def full_name(self) -> Scope:
        return self.scope + identifiers(self._source, self.declarator.name)

    @cached_property
    def template_heads(self) -> list[range]:
        """What stands between the brackets of each `template <...>`."""
        source = self._source
        return [
            range(at + 2, source.skip_template_arguments(at + 1) - 1)
            for at in source.outermost(self.tokens.start, self.declarator.name.start)
            if source.words[at : at + 2] == ["template", "<"]
        ]

    @property
    def parameters(self) -> int:
        """The parenthesis that opens a function's parameters."""
        at = self._source.skip_attributes(self.declarator.name.stop)
        return at + (self._source.words[at] == ")")


def outline(source: Source) -> list[Declaration]:
    return _Parser(source).parse(range(source.count), (), False)


def walk(declarations: list[Declaration]) -> Iterator[Declaration]:
    waiting = declarations[::-1]
    while waiting:
        yield (declaration := waiting.pop())
        waiting += declaration.members[::-1]


def identifiers(source: Source, name: range) -> Scope:
    """The parts of a qualified name, without template arguments. Every operator is `operator`."""
    words = [source.words[at] for at in source.outermost(name.start, name.stop)]
    end = words.index("operator") + 1 if "operator" in words else None
    return tuple(word for word in words[:end] if is_name(word) and word != "inline")


class _Parser:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.words = source.words
        self.depth = 0
        self.in_c_block = False

    def parse(self, tokens: range, scope: Scope, in_class: bool) -> list[Declaration]:
        if self.depth > MAX_NESTING:
            message = f"namespaces and classes are nested more than {MAX_NESTING} deep"
            self.source.refuse(tokens.start - 1, message)
        self.depth += 1
        found = []
        at = tokens.start
        while at < tokens.stop:
            declaration = Declaration(self.source, at, scope, in_class)
            outer = self.in_c_block
            if self.words[at] == "extern" and self.words[at + 1].startswith('"'):
                self.in_c_block = self.words[at + 1] == '"C"'
            end = min(self._read(declaration, at, tokens.stop), tokens.stop)
            is_c = self.in_c_block or '"C"' in declaration.specifiers
            declaration.has_c_linkage, self.in_c_block = is_c and not in_class, outer
            declaration.tokens = range(at, end)
            found.append(declaration)
            at = end
        self.depth -= 1
        return found

    def _read(self, declaration: Declaration, start: int, limit: int) -> int:
        """Fills in the declaration that starts at a token, and returns its end."""
        source, words = self.source, self.words
        if words[start] in ("public", "protected", "private") or words[start] in CLOSERS:
            return start + 1 + (words[start + 1] == ":")
        if end := self._read_namespace(declaration, start, limit):
            return end

        declaration.declarator = declarator = find_declarator(source, range(start, limit))
        for at in source.outermost(start, declarator.name.start):
            if words[at] in QUALIFIERS:
                declaration.qualifiers.add(words[at])
            elif words[at] == "{" and not declaration.body:
                self._read_class(declaration, start, at)
        if declarator.is_function and (end := self._read_function(declaration, limit)):
            return end
        at = declarator.name.stop
        while at < limit and words[at] != ";":
            at = source.skip(at)
        return at + 1

    def _read_namespace(self, declaration: Declaration, start: int, limit: int) -> int:
        source, words = self.source, self.words
        at = start + (words[start] == "inline")
        if words[at] == "namespace":
            first = brace = source.skip_attributes(at + 1)
            while words[brace] == "::" or is_name(words[brace]):
                if source.skip_attribute(brace) != brace:
                    break
                brace += 1
            name = range(first, brace)
            brace = source.skip_attributes(brace)
        elif words[at] == "extern" and words[at + 1].startswith('"'):
            name, brace = range(at, at), at + 2
        else:
            return 0
        if words[brace] != "{":
            return 0
        declaration.kind = "namespace"
        self._read_members(declaration, brace, identifiers(source, name))
        return source.skip(brace)

    def _read_class(self, declaration: Declaration, start: int, brace: int) -> None:
        source, words = self.source, self.words
        head = list(source.outermost(start, brace))
        keys = [at for at in head if words[at] in CLASS_KEYS]
        if keys and words[keys[-1] - 1] != "enum":
            end = next((at for at in head if at > keys[-1] and words[at] in (":", "final")), brace)
            declaration.kind = "class"
            declaration.class_name = range(source.skip_attributes(keys[-1] + 1), end)
            self._read_members(declaration, brace, identifiers(source, declaration.class_name))

    def _read_members(self, declaration: Declaration, brace: int, name: Scope) -> None:
        declaration.body = range(brace, self.source.skip(brace))
        inside = range(brace + 1, self.source.partner[brace])
        declaration.members = self.parse(
            inside, declaration.scope + name, declaration.kind == "class"
        )

    def _read_function(self, declaration: Declaration, limit: int) -> int:
        """The end of a function's definition; 0 if it is only declared."""
        source, words = self.source, self.words
        in_initializers = in_requirement = False
        for at in source.outermost(declaration.parameters, limit):
            word = words[at]
            if word in (";", "=") or (word == "," and not in_initializers):
                break
            if word in QUALIFIERS:
                declaration.qualifiers.add(word)
            elif word == ":":
                in_initializers = True
            elif word == "requires":
                in_requirement = words[at - 1] in ("requires", "&&", "||", "and", "or")
            elif word == "{":
                if not in_requirement and (
                    not in_initializers or words[at - 1] in (")", "}", "...")
                ):
                    return self._read_body(declaration, at)
                in_requirement = False
        return 0

    def _read_body(self, declaration: Declaration, brace: int) -> int:
        source = self.source
        end = source.skip(brace)
        if end > brace + 1:  # else it is never closed, and is read as loose statements
            declaration.kind = "function"
            declaration.body = range(brace, end)
        while self.words[end] == "catch":
            end = source.skip(source.skip(end + 1))
        return end
