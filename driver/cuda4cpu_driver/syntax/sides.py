"""Merges the host's and the device's view of a source that tests __CUDA_ARCH__.

The two outlines are matched declaration by declaration. A function takes its body from the side
that it runs on, or both bodies under a run-time test. What only one side declares is kept.
"""

import re
from collections.abc import Hashable

from ..diagnostics import Diagnostic
from .declarations import Declaration, outline
from .pieces import Piece, interleave, pieces_of
from .segments import MARKER, Segment, drop_directives, join, split
from .source import Source
from .spaces import BOTH, DEVICE, HOST, function_spaces, marked_blocks
from .words import is_name

# With -g3 the text holds each macro's definition, and the two sides' would clash.
_MACRO = re.compile(r"\n#(?:define|undef) .*")
_ON_DEVICE = "!__builtin_is_constant_evaluated() && ::cuda4cpu_on_device"


def merge_sides(
    host: list[Segment], device: list[Segment]
) -> tuple[list[Segment], list[Diagnostic]]:
    if join(host) == join(device):
        return host, []
    for segment in device:
        drop_directives(segment, _MACRO)
    merger = _Merger(Source(host), Source(device))
    return split(merger.merge()), merger.device.diagnostics


def _stay_in_file(marker: re.Match[str]) -> str:
    return f'\n# {marker[1]} "{marker[2]}"{" 3" if "3" in marker[3] else ""}'


class _Merger:
    def __init__(self, host: Source, device: Source) -> None:
        self.host, self.device = host, device
        self.outlines = outline(host), outline(device)
        self.spaces = function_spaces(self.outlines[0]) | function_spaces(self.outlines[1])
        keys: list[set[Hashable]] = [
            {(s.file, s.line, s.text) for s in source.segments if not s.lexed}
            for source in (host, device)
        ]
        self.common_segments = keys[0] & keys[1]

    def merge(self) -> str:
        # The opening markers name the translation unit and its directory.
        start = 1 + any(segment.file.endswith("//") for segment in self.host.segments[1:2])
        spans = [
            range(side.segment_starts[start - 1], len(side.text))
            for side in (self.host, self.device)
        ]
        return self.host.text[: spans[0].start] + self._scope(*self.outlines, *spans) + "\n"

    def _scope(
        self,
        host: list[Declaration],
        device: list[Declaration],
        host_span: range,
        device_span: range,
    ) -> str:
        pairs = interleave(
            pieces_of(self.host, host, host_span, self.common_segments, with_includes=True),
            pieces_of(self.device, device, device_span, self.common_segments, with_includes=False),
        )
        return "".join(self._piece(*pair) for pair in pairs)

    def _piece(self, host: Piece | None, device: Piece | None) -> str:
        if host and host.declaration:
            if device and device.declaration:
                return self._declaration(host.declaration, device.declaration)
            return self._host(host.declaration.tokens)
        if device and device.declaration:
            return self._device(device.declaration.tokens)
        piece = host or device
        return piece.text if piece else ""

    def _declaration(self, host: Declaration, device: Declaration) -> str:
        if self._same(host.tokens, device.tokens) and host.kind != "namespace":
            return self._host(host.tokens)
        if host.kind == device.kind == "function":
            return self._function(host, device)
        if len(host.body) > 1 and len(device.body) > 1:
            return self._container(host, device)
        if marked_blocks(self.device, self._after_name(device)) and not device.qualifiers:
            return self._with_lambdas(host.tokens, device.tokens)
        if not device.declarator.is_function:
            self._warn_unless_same(self._after_name(host), self._after_name(device), host, device)
        return self._device(device.tokens)

    def _container(self, host: Declaration, device: Declaration) -> str:
        spans = [
            range(source.end(body[0]), source.starts[body[-1]])
            for source, body in ((self.host, host.body), (self.device, device.body))
        ]
        if not self._same(host.head, device.head) and host.kind == "class":
            self._warn(device.tokens.start, "this class's head")
        return (
            self._device(range(device.tokens.start, device.body.start + 1))
            + self._scope(host.members, device.members, *spans)
            + self._device(range(device.body[-1], device.tokens.stop))
        )

    def _function(self, host: Declaration, device: Declaration) -> str:
        space = self.spaces[device]
        if space == DEVICE and (self.spaces[host] == DEVICE or self._same(host.body, device.body)):
            return self._device(device.tokens)
        # Device code may call a constexpr function that has no qualifiers.
        if space == self.spaces[host] == HOST and "constexpr" not in device.specifiers:
            return self._with_lambdas(host.tokens, device.tokens)
        if not self._same(
            self._initializers(self.host, host), self._initializers(self.device, device)
        ):
            self._warn(device.declarator.last_name, "this list of member initializers")
        if "constexpr" in device.specifiers and not self._same(host.body, device.body):
            message = (
                "this function depends on __CUDA_ARCH__; constant expressions use the host's body"
            )
            self.device.report(device.declarator.last_name, "warning", message)
        return self._device(device.head) + self._both(
            host.body, device.body, self._aliases(host, device)
        )

    def _with_lambdas(self, host: range, device: range) -> str:
        """Host code, in which each device lambda has the body that the device sees."""
        unmatched: dict[tuple[str, int], list[range]] = {}
        for block, _ in marked_blocks(self.device, device):
            line = self.device.lines[block.start]
            unmatched.setdefault((line.segment.file, line.number), []).append(block)
        text, position = "", host.start
        for block, space in marked_blocks(self.host, host):
            line = self.host.lines[block.start]
            if twins := unmatched.get((line.segment.file, line.number)):
                twin = twins.pop(0)
                if space != HOST and block.start >= position:
                    text += self._host(range(position, block.start))
                    text += self._both(block, twin) if space == BOTH else self._device(twin)
                    position = block.stop
        return text + self._host(range(position, host.stop))

    def _both(self, host: range, device: range, aliases: str = "") -> str:
        """One body for both sides. The qualifiers tell later passes which block runs where."""
        if self._same(host, device) and not aliases:
            return self._host(host)
        words = self.device.words
        labels = {
            words[at + 1] for at in self.device.find({"goto"}, device) if is_name(words[at + 1])
        }
        local_labels = "".join(f"__label__ {label}; " for label in sorted(labels))
        test = f"if ({_ON_DEVICE}) __device__ {{ {local_labels}"
        return (
            self._device(device[:1])
            + self.device.generated(device.start, test)
            + self._device(device[1:])
            + self.host.generated(host.start, f"else __host__ {{ {aliases}")
            + self._host(host[1:])
            + "}"
        )

    def _aliases(self, host: Declaration, device: Declaration) -> str:
        """Declares the host's names for parameters that the device's signature names otherwise."""
        pairs = zip(host.parameter_names, device.parameter_names, strict=False)
        return "".join(
            f"auto &{own} = {other}; " for own, other in pairs if own and other and own != other
        )

    def _warn_unless_same(
        self, host_rest: range, device_rest: range, host: Declaration, device: Declaration
    ) -> None:
        """Sides that differ only in qualifiers, such as `__constant__` and `const`, are fine."""
        if not self._same(host_rest, device_rest) or host.type_words != device.type_words:
            self._warn(device.declarator.last_name, "this declaration")

    def _warn(self, at: int, what: str) -> None:
        message = f"{what} depends on __CUDA_ARCH__; host code gets the device's version too"
        self.device.report(at, "warning", message)

    @staticmethod
    def _after_name(declaration: Declaration) -> range:
        return range(declaration.declarator.name.stop, declaration.tokens.stop)

    @staticmethod
    def _initializers(source: Source, function: Declaration) -> range:
        end = function.body.start
        colons = (
            at for at in source.outermost(function.parameters, end) if source.words[at] == ":"
        )
        return range(next(colons, end), end)

    def _same(self, host: range, device: range) -> bool:
        return (
            self.host.words[host.start : host.stop] == self.device.words[device.start : device.stop]
        )

    def _host(self, tokens: range) -> str:
        return self.host.excerpt(tokens)

    def _device(self, tokens: range) -> str:
        """Only the host's markers enter and leave files, so that they stay properly nested."""
        return MARKER.sub(_stay_in_file, self.device.excerpt(tokens))
