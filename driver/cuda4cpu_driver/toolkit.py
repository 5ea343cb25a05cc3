"""Our installed headers and libraries."""

import contextlib
import os
import re
from functools import cache
from pathlib import Path

from . import __path__ as package_folders
from .diagnostics import DriverError

_PLAIN_PATH = re.compile(r"/[\w@+./-]*")


def toolkit_folder() -> Path:
    """The folder that holds include/ and lib64/."""
    # An editable install has two package folders. importlib.resources is slow to import.
    for folder in package_folders:
        if (toolkit := Path(folder, "toolkit")).is_dir():
            return toolkit
    raise DriverError("the runtime is not installed; install the package with pip")


def toolkit_for_builds() -> Path:
    """The same folder, by a link if its own path would fall apart in a Makefile."""
    toolkit = toolkit_folder()
    if _PLAIN_PATH.fullmatch(str(toolkit)):
        return toolkit
    import hashlib

    name = f"toolkit-{hashlib.sha256(bytes(toolkit)).hexdigest()[:12]}"
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    for folder in filter(_PLAIN_PATH.fullmatch, (caches, os.environ.get("XDG_RUNTIME_DIR", ""))):
        link = Path(folder, "cuda4cpu", name)
        with contextlib.suppress(OSError):  # it exists, or the folder cannot be written
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(toolkit)
        if link.resolve() == toolkit.resolve():
            return link
    return toolkit


@cache
def runtime_symbols() -> frozenset[str]:
    """All that the runtime and the checker export."""
    text = (toolkit_folder() / "lib64/libcuda4cpu_check.exports").read_text()
    return frozenset(re.findall(r"\w+", text))
