"""The command cuda4cpu-symbolize."""

import argparse
import signal
import sys
from importlib.metadata import version
from pathlib import Path

from cuda4cpu_driver.diagnostics import DriverError
from cuda4cpu_driver.workspace import write_output

from ..findings import json_format, sarif
from ..findings.terminal import Terminal, wants_colour
from .log_filter import LogFilter
from .symbolizer import Engine, Symbolizer

_NAME = "cuda4cpu-symbolize"
_STANDARD = Path("-")


def main() -> int:
    """Returns 0 whatever the logs say, and 2 if the command could not do its work."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # `| head` ends it quietly
    options = _parser().parse_args()
    try:
        return _run(options)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except (DriverError, ValueError) as error:
        message = str(error)
    print(f"{_NAME}: error: {message}", file=sys.stderr)
    return 2


def _run(options: argparse.Namespace) -> int:
    outputs = [path for path in (options.json, options.sarif) if path]
    if len(set(outputs)) < len(outputs):
        raise ValueError("--json and --sarif need different files")
    for path in outputs:
        _refuse_to_overwrite(path)
    symbolizer = Symbolizer(
        options.binary, options.source_map, options.debug_dir, options.engine, options.all_frames
    )
    terminal = Terminal(wants_colour(sys.stdout), options.all_frames)
    log_filter = LogFilter(symbolizer, terminal, _discard if _STANDARD in outputs else _write)
    status = 0
    try:
        for log in options.logs or [_STANDARD]:
            with sys.stdin.buffer if log == _STANDARD else log.open("rb") as stream:
                log_filter.read(stream.fileno())
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    report = log_filter.finish()
    report.exit_code = status
    if options.json:
        write_output(str(options.json), json_format.render(report).encode())
    if options.sarif:
        write_output(str(options.sarif), sarif.render(report, _NAME, Path.cwd()).encode())
    return status


def _refuse_to_overwrite(path: Path) -> None:
    """`--json asan.log`, meant as a switch and a log, must not cost the log."""
    if path != _STANDARD and path.is_file():
        with path.open("rb") as file:
            if file.read(1) not in (b"", b"{"):
                raise ValueError(
                    f"{path} is not JSON, so it is not overwritten; "
                    "--json and --sarif take the file to write, or - for standard output"
                )


def _write(data: bytes) -> None:
    write_output(None, data)


def _discard(_: bytes) -> None:
    pass


def _mapping(text: str) -> tuple[str, str]:
    old, equals, new = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form OLD=NEW")
    return old, new


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=_NAME,
        description="Turns the reports of the sanitizers, Valgrind and cuda4cpu's runtime into "
        "source lines and CUDA threads. Every other line passes through unchanged.",
    )
    add = parser.add_argument
    add("logs", metavar="LOG", nargs="*", type=Path, help="default: standard input")
    add("--all-frames", action="store_true", help="show the runtime's and libraries' frames too")
    for name in ("json", "sarif"):
        add(
            f"--{name}",
            metavar="FILE",
            type=Path,
            help=f"write the findings as {name.upper()}; with -, in place of the text",
        )
    for flag, metavar, convert, text in (
        ("--binary", "FILE", Path, "a copy of a program or library that the log names"),
        ("--source-map", "OLD=NEW", _mapping, "sources that were in folder OLD are in NEW"),
        ("--debug-dir", "DIR", Path, "a folder of separate debug files"),
    ):
        add(flag, metavar=metavar, type=convert, action="append", default=[], help=text)
    add(
        "--engine",
        type=Engine,
        choices=list(Engine),
        default=Engine.AUTO,
        help="what reads DWARF; default: llvm-symbolizer if it is installed",
    )
    add("--version", action="version", version=f"{_NAME} {version('cuda4cpu-debug')}")
    return parser
