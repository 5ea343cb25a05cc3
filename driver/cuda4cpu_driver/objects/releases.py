"""Refuses to link what another release has built. cuda4cpu/loading.h does the same at load time."""

import mmap
import re
from pathlib import Path

from ..diagnostics import DriverError
from ..job import Input
from ..toolkit import toolkit_folder

_VERSION = re.compile(rb"cuda4cpu-abi-[0-9a-f]{12}")
_UNVERSIONED = b"\0cuda4cpu_declare_warp_size\0"  # what the objects of release 0.1 call
_BINARY = (b"\x7fELF", b"!<ar")


def refuse_other_releases(inputs: list[Input]) -> None:
    own = set(_VERSION.findall((toolkit_folder() / "include/cuda4cpu/abi.h").read_bytes()))
    for path in (Path(item.path) for item in inputs):
        if path.is_file() and not _versions_in(path) <= own:
            raise DriverError(f"{path} was built by another release of cuda4cpu; rebuild it")


def _versions_in(path: Path) -> set[bytes]:
    with path.open("rb") as file:
        if file.read(4) not in _BINARY:
            return set()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            found = set(_VERSION.findall(content))
            return found or ({_UNVERSIONED} if content.find(_UNVERSIONED) >= 0 else set())
