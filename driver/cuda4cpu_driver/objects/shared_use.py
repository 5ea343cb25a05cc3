"""Lists the static shared memory of code that spans sources, for the runtime to add up."""

from .contents import SUFFIX, Contents
from .elf import LOCAL, WEAK, Section, Symbol
from .tables import add_tables

_USE = ".shared"


class SharedUse:
    """Create it while the device's symbols still have their own bindings."""

    def __init__(self, contents: Contents, tag: str) -> None:
        self.contents, self.device, self.tag = contents, contents.device, tag
        # A variable of an inline function or a template counts once, though each source has one.
        self._keys = {each: each.name + tag * (each.bind == LOCAL) for each in contents.shared}
        self._lists: dict[str, Symbol] = {}

    def export(self, symbols: list[Symbol]) -> None:
        """Gives NAME.shared to each NAME.device that leads to shared memory or another source."""
        kernels = self.contents.kernel_sections
        if not self._keys and not self._callees(set(self.device.file.sections)):
            return
        for symbol in symbols:
            if symbol.section in kernels:
                continue  # a child has a launch of its own
            reach = self.device.reach([symbol.section], kernels)
            callees = self._callees(reach)
            if callees or any(each.section in reach for each in self._keys):
                name = symbol.name.removesuffix(SUFFIX) + _USE
                self._write(name, reach, callees).visibility = symbol.visibility

    def of_kernel(self, reach: set[Section]) -> Symbol | None:
        """None if all of its callees are in this source."""
        name = f"cuda4cpu.{self.tag}.{len(self._lists)}{_USE}"
        callees = self._callees(reach)
        return self._write(name, reach, callees) if callees else None

    def _callees(self, reach: set[Section]) -> list[str]:
        names = (each.name for each in self.device.imports(reach))
        return sorted(each.removesuffix(SUFFIX) + _USE for each in names if each.endswith(SUFFIX))

    def _write(self, name: str, reach: set[Section], callees: list[str]) -> Symbol:
        variables = [(key, each.size) for each, key in self._keys.items() if each.section in reach]
        lists = [[self._import(each)] for each in callees]
        self._lists[name] = add_tables(self.device.file, name, [variables, lists])
        return self._lists[name]

    def _import(self, name: str) -> Symbol:
        if name not in self._lists:
            self._lists[name] = self.device.file.add(Symbol(name, WEAK))
        return self._lists[name]
