"""Commands that run the program on: `goto` and `sync`."""

import gdb

from .. import focus, gating, stepping, stops, target
from ..model.blocks import State, ThreadId, has_started
from ..model.coordinates import FOCUS_WORDS, UserError
from ..stepping import StopIf
from .base import Command, selection
from .focusing import move_and_show


def _need_process() -> None:
    target.records()
    if not target.is_live():
        raise UserError("A core file cannot run on.")


def goto(argument: str) -> None:
    """Run on until a thread of the current launch starts, and stop there.
    Usage: cuda4cpu goto [block B] [thread T]
    Other CUDA threads do not stop at breakpoints meanwhile.
    """
    _need_process()
    chosen = selection(argument)
    start = focus.launch_anchor(chosen)
    launch = start.block.launch
    wanted = ThreadId(launch.id, *focus.coordinates(chosen, start))
    if block := focus.resident_block(start, wanted.block):
        if block.thread(wanted.thread).state is not State.NOT_STARTED:
            move_and_show(block.thread(wanted.thread))
            return
    elif has_started(launch, wanted.block, start.block.source):
        raise focus.block_has_ended(wanted.block)

    entry = gdb.Breakpoint(launch.kernel, internal=True)
    entry.silent = True
    entry.condition = gating.thread_condition(wanted)
    stops.extra_gated.append(entry)
    with stepping.running_for(wanted, entry):
        try:
            gdb.execute("continue")
        finally:
            stops.extra_gated.remove(entry)
    if target.is_live() and stepping.is_running(wanted):
        move_and_show(focus.require())


def sync(argument: str) -> None:
    """Run on until the whole focused block stands at its next barrier.
    Usage: cuda4cpu sync
    Only the focused thread stops at breakpoints meanwhile.
    """
    _need_process()
    if argument:
        raise UserError("Usage: cuda4cpu sync")
    thread = focus.require()
    wanted, worker = thread.id, gdb.selected_thread()
    thread.block.watch()
    barrier, end = (
        StopIf(f"-qualified cuda4cpu_on_{event}", lambda: gdb.selected_thread() == worker)
        for event in ("barrier", "block_end")
    )
    with stepping.running_for(wanted, barrier, end):
        stepping.lock_others("on")
        gdb.execute("continue")
    if end.reached:
        print(f"Block {wanted.block} has ended without reaching another barrier.")
        stepping.note_focus(None)
    elif barrier.reached:
        block = focus.require().block
        waiting = [each for each in block.threads() if each.resident]
        print(f"{len(waiting)} of {block.launch.block.volume} threads stand at the barrier.")
        thread = block.thread(wanted.thread)
        move_and_show(thread if thread.resident else waiting[0])


def register() -> None:
    Command("cuda4cpu goto", goto, FOCUS_WORDS, category=gdb.COMMAND_RUNNING)
    Command("cuda4cpu sync", sync, repeats=True, category=gdb.COMMAND_RUNNING)
