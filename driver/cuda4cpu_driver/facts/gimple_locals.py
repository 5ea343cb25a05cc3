"""Finds the formulas of local variables in g++'s dump of each function's control flow."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from .locals import BUILTINS, Local, operation

# With `uid`, each name ends in a number of its own, as `iD.2841` does.
DUMP_OPTION = "-fdump-tree-cfg-lineno-uid-asmname="

_FIRST_PLACE = re.compile(r" *\[(.*?):(\d+):\d+(?: discrim \d+)?\] ")
_PLACE = re.compile(r"\[[^][]*:\d+:\d+(?: discrim \d+)?\] ")
_NAME = r"[\w$.\x80-\xff]+"
_VARIABLE = re.compile(rf"{_NAME}D\.\d+|(?<![\w.])D\.\d+")
_DECLARATION = re.compile(rf"(?m)^  (?!static |extern |volatile )(const )?([^*&\n]+) ({_NAME});$")
_ESCAPE = re.compile(rf'(?:&|" )({_NAME})')  # its address is taken, or an asm statement has it
_BUILTIN = re.compile(rf"(({'|'.join(BUILTINS)})D\.\d+)\.([xyz])D\.\d+")
_CAST = re.compile(r"\(([^()]+)\) (\S+)")
_ARITHMETIC = re.compile(r"(\S+) ([-+*/%&]|<<|>>) (\S+)")
_WIDE_TYPE = re.compile(
    r"(?:(?:long )*(?:unsigned )?int|uint|ulong|s?size_t|sizetype|ptrdiff_t|u?int(?:32|64|ptr)_t)"
    r"(?:D\.\d+)?"
)


class _Statement(NamedTuple):
    file: str
    line: int
    target: str  # what stands left of the `=`, if it has one
    text: str  # the rest


class _Declaration(NamedTuple):
    is_const: bool
    type: str


def _statements(body: str) -> Iterator[_Statement]:
    for row in body.split("\n"):
        place = _FIRST_PLACE.match(row)
        if place:  # the file's name may have brackets
            row = row.replace(f"[{place[1]}:", "[:")
        text = _PLACE.sub("", row).strip().removesuffix(";")
        if "{CLOBBER" not in text and not text.startswith("# DEBUG"):
            target, _, rest = text.replace(" ={v} ", " = ").partition(" = ")
            file, line = (place[1].rpartition("/")[2], int(place[2])) if place else ("", 0)
            yield _Statement(file, line, *((target, rest) if rest else ("", target)))


class _Function:
    def __init__(self, text: str) -> None:
        self._head, _, body = text.partition("\n  <bb ")
        self.declared = {
            name: _Declaration(bool(const), kind)
            for const, kind, name in _DECLARATION.findall(self._head)
            if not kind.startswith(("struct ", "union "))
        }
        self.statements = list(_statements(body)) if self.declared else []

    def locals(self) -> Iterator[Local]:
        formulas = self._formulas()
        unseen = set(self.declared)
        for statement in self.statements:
            for variable in _VARIABLE.findall(f"{statement.target} {statement.text}"):
                name = variable.rpartition("D.")[0]
                if variable in unseen and statement.line and name and "." not in name:
                    unseen.remove(variable)
                    yield Local(statement.file, statement.line, name, formulas.get(variable, ""))

    def _set_once(self) -> set[str]:
        stores: Counter[str] = Counter()
        escapes: set[str] = set()
        for statement in self.statements:
            if statement.target in self.declared:
                stores[statement.target] += 1
            escapes.update(_ESCAPE.findall(f"{statement.target} {statement.text}"))
            if "<" in statement.target:  # a part of it, or its bits as another type
                escapes.update(_VARIABLE.findall(statement.target))
        return {
            name
            for name, declaration in self.declared.items()
            if stores[name] == 1 and (declaration.is_const or name not in escapes)
        }

    def _formulas(self) -> dict[str, str]:
        """Of the variables and the temporaries.

        A type of the user's naming may be narrow. The debugger looks at that of a variable, so a
        formula may pass through that one.
        """
        once = self._set_once()
        found: dict[str, tuple[str, set[str]]] = {}  # with the types that it passes through

        def operand(text: str, types: set[str]) -> str:
            if re.fullmatch(r"-?\d+", text):
                return text
            if (builtin := _BUILTIN.fullmatch(text)) and builtin[1] not in self._head:
                return f"{builtin[2]}.{builtin[3]}"
            formula, passed = found.get(text, ("", set()))
            types |= passed
            return formula

        for _, _, target, text in self.statements:
            if target not in once and not re.fullmatch(r"(?:[\w$]+\.\d+)?_\d+", target):
                continue
            types = {self.declared[target].type} if target in once else set()
            if cast := _CAST.fullmatch(text):
                types.add(cast[1].removeprefix("const "))
                text = cast[2]
            if parts := _ARITHMETIC.fullmatch(text):
                formula = operation(operand(parts[1], types), parts[2], operand(parts[3], types))
            else:
                formula = operand(text, types)
            found[target] = formula, {each for each in types if not _WIDE_TYPE.fullmatch(each)}
        return {
            name: formula
            for name, (formula, types) in found.items()
            if name in once and types <= {self.declared[name].type}
        }


def locals_in(dump: str) -> Iterator[Local]:
    for text in dump.split("\n;; Function ")[1:]:
        yield from _Function(text).locals()
