"""Prints frames and source lines the way that gdb does, with kernels under their own names."""

import importlib.util
import re
import sys
from pathlib import Path

import gdb

from . import frames, text
from .model import names


def _has_pygments() -> bool:
    """gdb's Python sees no virtual environment, so the one beside this package is tried too."""
    if importlib.util.find_spec("pygments"):
        return True
    package = Path(__file__).parents[3] / "pygments"
    spec = importlib.util.spec_from_file_location("pygments", package / "__init__.py")
    if not package.is_dir() or not spec or not spec.loader:
        return False
    sys.modules["pygments"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pygments"])
    return True


def highlight_listings() -> None:
    """gdb highlights source with pygments if it can, but prefers a library that knows no CUDA."""
    configuration = text.output_of("show configuration")
    if _has_pygments() and "--enable-source-highlight" in configuration:
        gdb.execute("maintenance set gnu-source-highlight enabled off")


def show_frame() -> None:
    """Prints the selected frame, and makes its line the one that `list` shows."""
    name = frames.name_of(gdb.selected_frame())
    if (written := names.as_written(name)) == name:
        gdb.execute("frame")
        return
    head = text.output_of("with print frame-info location -- frame")
    print(re.sub(rf"{re.escape(name)}(?:\([^=\n]*\))?", lambda _: written, head, count=1), end="")
    gdb.execute("with print address off -- with print frame-info source-line -- frame")
