"""The stop at a finding, in a run that `cuda4cpu-check --gdb` has started."""

import json
import os
from pathlib import Path

import gdb

from . import display, focus, frames, target, text
from .model.blocks import ThreadId, resident_blocks
from .model.coordinates import Index3

_PLAN_VERSION = 1


def is_wanted() -> bool:
    return "CUDA4CPU_CHECK_REPLAY" in os.environ


def other_thread() -> ThreadId | None:
    """From the arguments of the hook in which the program stands."""
    frame = gdb.newest_frame()
    if not (launch := int(frame.read_var("launch"))):
        return None
    block, thread = (
        Index3(*(int(frame.read_var(name)[axis]) for axis in "xyz")) for name in ("block", "thread")
    )
    return ThreadId(launch, block, thread)


def explain(other: ThreadId | None) -> None:
    plan = json.loads(Path(os.environ["CUDA4CPU_CHECK_REPLAY"]).read_text())
    if plan["version"] == _PLAN_VERSION:
        print(text.printable(f"\nStopped at finding {plan['number']}:\n{plan['text']}"))
    thread = focus.current()
    if other and (not thread or other != thread.id):
        print(_whereabouts(other))
    if thread and not thread.resident:  # it was the last to end before a barrier or a deadlock
        thread = next(each for each in thread.block.threads() if each.resident)
        focus.move(thread)
    callers = [frame for frame in frames.walk(gdb.newest_frame()) if not frames.is_hidden(frame)]
    next((frame for frame in callers if frames.place_of(frame)), gdb.newest_frame()).select()
    display.show_frame()


def _whereabouts(other: ThreadId) -> str:
    for block in resident_blocks(target.records()):
        is_its_block = (block.launch.id, block.index) == (other.launch, other.block)
        if is_its_block and block.thread(other.thread).resident:
            command = f"cuda4cpu block {other.block} thread {other.thread}"
            return f"`{command}` moves the focus to the other thread."
    return f"The other thread, {other}, has ended."
