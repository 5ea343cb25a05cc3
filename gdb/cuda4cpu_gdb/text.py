"""Text from gdb that may hold a file's name. gdb refuses to decode one in another encoding."""

import os
from collections.abc import Callable

import gdb


def path(get: Callable[[], str | None]) -> str:
    """For opening the file."""
    try:
        return get() or ""
    except UnicodeDecodeError as error:
        return os.fsdecode(error.object)


def printable(text: str) -> str:
    """For handing back to gdb, which refuses to encode such a name too."""
    return os.fsencode(text).decode(gdb.host_charset(), "backslashreplace")


def file_of(symtab: gdb.Symtab) -> str:
    return printable(path(lambda: symtab.filename))


def is_in_library(address: int) -> bool:
    return bool(path(lambda: gdb.solib_name(address)))


def output_of(command: str) -> str:
    return printable(path(lambda: gdb.execute(command, to_string=True)))
