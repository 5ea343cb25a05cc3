"""Teaches gdb's own frame and stepping commands about hidden frames and parked threads."""

import functools
import re

import gdb

from .. import display, focus, frames, stepping, target, text, unwinder
from ..model.coordinates import UserError
from .base import Command

_STEPPING = ("next", "step", "finish", "until", "advance", "nexti", "stepi")


def _move(sign: int, argument: str) -> None:
    steps = sign * int(gdb.parse_and_eval(argument or "1"))
    if not target.has_runtime():
        gdb.execute(f"up-silently {steps}")
        gdb.execute("frame")
        return
    start, *others = frames.walk(gdb.selected_frame(), older=steps > 0)
    shown = [start, *(frame for frame in others if not frames.is_hidden(frame))]
    if len(shown) == 1 and not argument:
        raise UserError(
            "Initial frame selected; you cannot go up."
            if sign > 0
            else "Bottom (innermost) frame selected; you cannot go down."
        )
    level = shown[min(abs(steps), len(shown) - 1)].level()
    gdb.execute(f"select-frame level {level}")
    display.show_frame()


def _after_selecting() -> None:
    if not target.has_runtime() or not gdb.selected_inferior().threads():
        return
    if unwinder.is_borrowed(gdb.selected_frame()):
        focus.move(focus.require())
        print("That frame belongs to the running thread. The focused thread's innermost is:")
        display.show_frame()


def _hook(command: str) -> None:
    """Called by gdb's hooks on its stepping and frame commands."""
    if command in _STEPPING:
        stepping.before(command)
    else:
        _after_selecting()


def _define(hook: str, command: str) -> None:
    """Adds to what the user's own hook does, if there is one."""
    # Asking for a missing hook by name is an error, and that shows a prompt in a running program.
    listing = text.output_of("show user")
    found = re.search(rf'^User command "{hook}":\n((?:.+\n)*)', listing, re.MULTILINE)
    own = found[1].split("\n") if found else []
    body = "\n".join(line for line in [*own, f"maintenance cuda4cpu-hook {command}"] if line)
    confirm = gdb.parameter("confirm")
    gdb.set_parameter("confirm", False)
    gdb.execute(f"define {hook}\n{body}\nend")
    gdb.set_parameter("confirm", bool(confirm))


def register() -> None:
    Command("maintenance cuda4cpu-hook", _hook, repeats=True, category=gdb.COMMAND_MAINTENANCE)
    for command in _STEPPING:
        _define(f"hook-{command}", command)
    _define("hookpost-frame", "frame")
    for name, sign, whose in (("up", 1, "that called"), ("down", -1, "called by")):
        doc = (
            f"Select and print stack frame {whose} this one.\n"
            f"An argument says how many frames {name} to go. cuda4cpu's own frames are passed over."
        )
        move = functools.partial(_move, sign)
        Command(
            name, move, gdb.COMPLETE_EXPRESSION, doc=doc, repeats=True, category=gdb.COMMAND_STACK
        )
