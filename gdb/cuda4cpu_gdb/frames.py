"""Which frames are the user's, and the filter that shows only those in a backtrace."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator, FrameVars  # type: ignore[attr-defined]

from . import settings, target, text, unwinder
from .model import names
from .model.blocks import Launch, Place, resident_blocks
from .model.coordinates import UserError

# A kernel that may wait for the host, or for which its parent waits, is run by another OS thread.
_LAUNCHERS = ("cuda4cpu::run_grid", "cuda4cpu::api::enqueue", "cuda4cpu::api::run_children_early")


def name_of(frame: gdb.Frame) -> str:
    return frame.name() or ""


def place_of(frame: gdb.Frame) -> Place | None:
    line = frame.find_sal()
    return Place(text.file_of(line.symtab), line.line) if line.symtab else None


def is_ours(frame: gdb.Frame) -> bool:
    place = place_of(frame)
    return (
        unwinder.is_borrowed(frame)
        or names.is_runtime(name_of(frame), place.file if place else "")
        or _waits_for_turn(frame)
    )


def _waits_for_turn(frame: gdb.Frame) -> bool:
    """Whether this is one of the C library's frames in which a stalled block sleeps."""
    in_library = itertools.takewhile(lambda each: text.is_in_library(each.pc()), walk(frame))
    caller = [*itertools.islice(in_library, 10)][-1:]
    older = caller[0].older() if caller else None
    return bool(older and name_of(older).startswith("cuda4cpu::Turns::"))


def _is_launcher(frame: gdb.Frame) -> bool:
    return name_of(frame).startswith(_LAUNCHERS)


def _launch_in(frame: gdb.Frame) -> Launch | None:
    """The launch that a launcher's frame runs. Its context lies just below that frame."""
    with contextlib.suppress(UserError):
        top = int(frame.read_register("sp"))
        for block in resident_blocks(target.records()):
            if 0 <= top - block.launch.record.host_frame <= 160:
                return block.launch
    return None


def _ended_parents(launch: Launch) -> list[Launch]:
    """A parent that still runs has frames of its own."""
    running = {block.launch.id for block in resident_blocks(target.records())}
    return [*itertools.takewhile(lambda each: each.id not in running, [*launch.lineage()][1:])]


def _is_stub(frame: gdb.Frame) -> bool:
    newer = frame.newer()
    if newer and name_of(newer).removeprefix("void ").startswith("cuda4cpu::start<"):
        return True
    # Without debug information there are no inline frames.
    return bool(newer and not place_of(frame) and name_of(newer).startswith("cuda4cpu::submit"))


def is_hidden(frame: gdb.Frame) -> bool:
    if settings.runtime_frames.value:
        return unwinder.is_borrowed(frame)
    return is_ours(frame) or _is_stub(frame)


def walk(frame: gdb.Frame | None, older: bool = True) -> Iterator[gdb.Frame]:
    while frame:
        yield frame
        frame = frame.older() if older else frame.newer()


def device_frames() -> Iterator[gdb.Frame]:
    """The user's frames on the selected thread's fiber, innermost first."""
    for frame in walk(gdb.newest_frame()):
        if name_of(frame) == "__morestack" or _is_launcher(frame):
            return
        if not is_ours(frame):
            yield frame


def innermost(frames: Iterable[gdb.Frame]) -> gdb.Frame | None:
    """The first that is not in a shared library without line numbers, such as printf's."""
    return next((f for f in frames if place_of(f) or not text.is_in_library(f.pc())), None)


class _AsWritten(FrameDecorator):
    def function(self) -> Any:
        return names.as_written(name_of(self.inferior_frame())) or super().function()

    def filename(self) -> Any:
        return text.printable(text.path(super().filename)) or None

    # gdb's own versions read the file's name, and so fail on one in another encoding.
    def line(self) -> Any:
        place = place_of(self.inferior_frame())
        return place.line if place else None

    def frame_args(self) -> Any:
        try:
            return super().frame_args()
        except UnicodeDecodeError:
            return FrameVars(self.inferior_frame()).fetch_frame_args()

    def frame_locals(self) -> Any:
        try:
            return super().frame_locals()
        except UnicodeDecodeError:
            return FrameVars(self.inferior_frame()).fetch_frame_locals()


class _LaunchFrame(FrameDecorator):
    def __init__(self, base: Any, launch: Launch, parents: list[Launch]) -> None:
        super().__init__(base)
        self._launch, self._parents = launch, parents

    def elided(self) -> Any:
        """gdb shows these indented below it."""
        return [_LaunchFrame(self.inferior_frame(), each, []) for each in self._parents] or None

    def function(self) -> str:
        launcher = self._launch.launcher
        return f"{self._launch} launched by {launcher}" if launcher else str(self._launch)

    def address(self) -> Any:
        return None

    def filename(self) -> Any:
        return text.printable(self._launch.site.file) if self._launch.site else None

    def line(self) -> int | None:
        return self._launch.site.line if self._launch.site else None


class Filter:
    name = "cuda4cpu"
    priority = 100

    @property
    def enabled(self) -> bool:
        return self._wanted and target.has_runtime()

    @enabled.setter
    def enabled(self, wanted: bool) -> None:
        self._wanted = wanted

    _wanted = True

    def filter(self, decorators: Iterator[Any]) -> Iterator[Any]:
        in_launch = False
        for decorator in decorators:
            frame = decorator.inferior_frame()
            if _is_launcher(frame) and (launch := _launch_in(frame)):
                in_launch = True
                yield _LaunchFrame(decorator, launch, _ended_parents(launch))
            elif in_launch and name_of(frame).startswith("cuda4cpu::Pool::serve"):
                return  # the launch is in the background, and has no host frames
            elif not is_hidden(frame):
                yield _AsWritten(decorator)
