"""What device code may do with the variables that live as long as the program."""

from collections.abc import Iterator
from functools import cached_property

from ..diagnostics import Diagnostic
from ..facts.program import Event, Kind
from ..mangling import Name, name_of
from ..syntax.variables import Variable
from .code import Code, Origin

_STATIC_INITIALIZERS = ("__static_initialization_and_destruction", "__cxx_global_var_init")


class StaticData:
    def __init__(self, code: Code) -> None:
        self.code, self.program = code, code.program
        self._initializers = [
            symbol
            for symbol in self.program.symbols
            if any(mark in symbol for mark in _STATIC_INITIALIZERS)
        ]
        self.of_host: dict[Name, Variable] = {}  # by its definition, if the source has that
        for each in code.unit.variables:
            is_users = not (each.memory or each.is_texture or code.source.is_system(each.at))
            if is_users and (each.is_definition or each.name not in self.of_host):
                self.of_host[each.name] = each

    @cached_property
    def _set_at_start(self) -> set[Name]:
        events = (self.program.events(each, Kind.STORE) for each in self._initializers)
        return {name_of(store.symbol) for stores in events for store in stores}

    def is_known(self, variable: Variable) -> bool:
        """Whether the compiler knows its value, which device code may then use."""
        is_static = variable.is_definition and variable.name not in self._set_at_start
        return variable.is_const and is_static

    def needs_storage(self, user: str, use: Event, variable: Variable) -> bool:
        """Whether more than a known value is used. nvcc may work out any constexpr call itself."""
        calls = [
            each for each in self.program.events(user, Kind.CALL) if each.place[:2] == use.place[:2]
        ]
        if any(map(self._may_be_constexpr, [user, *(each.symbol for each in calls)])):
            return False
        if use.kind != Kind.ADDRESS:
            return use.kind == Kind.INDEX
        is_array = self.code.source.words[variable.at + 1] == "["
        return is_array or any(each.place == use.place for each in calls)

    def _may_be_constexpr(self, symbol: str) -> bool:
        origin, declaration = self.code.origin(symbol), self.code.declaration(symbol)
        if origin == Origin.UNDEFINED:
            return name_of(symbol)[:1] == ("cuda4cpu",)
        return origin != Origin.WRITTEN or not declaration or declaration.is_constexpr

    def dynamic_initializers(self) -> Iterator[Diagnostic]:
        code, program = self.code, self.program
        variables = [each for each in code.unit.variables if each.memory and not each.is_local]
        called_at: set[int] = set()
        for symbol in self._initializers if variables else ():
            for call in program.events(symbol, Kind.CALL):
                tokens = [at for at in code.tokens(call) if any(at in v.tokens for v in variables)]
                if tokens and any(
                    code.is_stand_in(each) or any(program.events(each, Kind.STORE))
                    for each in program.reach([call.symbol])
                ):
                    called_at.update(tokens)
        for each in variables:
            is_set = each.name in self._set_at_start or not called_at.isdisjoint(each.tokens)
            if each.is_definition and is_set:
                message = f"the device variable {each.name[-1]} needs a constant initializer"
                yield code.source.diagnostic(each.at, "error", message)
