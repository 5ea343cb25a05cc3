"""Puts our headers on the search path, and keeps NVIDIA's and AMD's out of a build."""

import os
from itertools import pairwise
from pathlib import Path

from ..diagnostics import Diagnostic
from ..syntax.segments import Segment, path_of
from ..toolkit import toolkit_folder
from .libraries import thrust_folder

_PATH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH")
_DEFAULT_FOLDERS = ("/usr/local/include", "/usr/include")
_SEARCH_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
# Each maker of GPUs, by words from the notice atop its headers.
_VENDORS = {b"nvidia corporation": "NVIDIA", b"advanced micro devices": "AMD"}
_MAIN_HEADERS = ("cuda_runtime.h", "../cuda_runtime.h", "hip/hip_runtime.h")


class SearchPath:
    """The preprocessor's options, with our headers ahead of any folder that has a vendor's.

    Such a folder stays on the path, since it may hold other libraries, as /usr/include does.
    """

    def __init__(self, preprocessor: list[str]) -> None:
        self.options = ["-isystem", str(toolkit_folder() / "include")]
        if thrust := thrust_folder():
            self.options += ["-isystem", thrust]
        self.foreign = [folder for folder in _DEFAULT_FOLDERS if _is_foreign(folder)]
        for name in _PATH_VARIABLES:
            for folder in filter(_is_foreign, os.environ.get(name, "").split(os.pathsep)):
                self._demote(folder)
        for word, following in pairwise([*preprocessor, ""]):
            for option in filter(word.startswith, _SEARCH_OPTIONS):
                if _is_foreign(folder := word.removeprefix(option) or following):
                    self._demote(folder)
        self.options += preprocessor

    def _demote(self, folder: str) -> None:
        # A compiler ignores -I and CPATH for a folder that is also a system one.
        self.foreign.append(folder)
        if os.path.realpath(folder) not in _DEFAULT_FOLDERS:
            self.options += ["-isystem", folder]

    def foreign_header(self, segments: list[Segment]) -> Diagnostic | None:
        """An error at the first #include that found one of a vendor's headers."""
        folders = tuple(os.path.realpath(folder) + os.sep for folder in self.foreign)
        if not folders:
            return None
        ours = os.path.realpath(toolkit_folder()) + os.sep
        for includer, segment in pairwise(segments):
            if "1" not in segment.flags:
                continue
            path = os.path.realpath(path_of(segment.file))
            if path.startswith(folders) and not path.startswith(ours) and (vendor := _vendor(path)):
                name = min((path.removeprefix(folder) for folder in folders), key=len)
                message = (
                    f"'{name}' is not supported: cuda4cpu has no such header, "
                    f"and {vendor}'s ({path}) needs a GPU"
                )
                line = max(includer.line + includer.text.count("\n"), 1)
                return Diagnostic(path_of(includer.file), line, 1, "error", message)
        return None


def _is_foreign(folder: str) -> bool:
    """Whether a folder is the include/ of CUDA or ROCm, or one directly in CUDA's such as cccl/."""
    return bool(folder) and any(_vendor(f"{folder}/{header}") for header in _MAIN_HEADERS)


def _vendor(path: str) -> str | None:
    if not os.access(path, os.R_OK):
        return None
    with Path(path).open("rb") as file:
        notice = file.read(1024).lower()
    return next((name for words, name in _VENDORS.items() if words in notice), None)
