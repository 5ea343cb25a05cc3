"""Finding the binary, and naming the cause when there is none to trust."""

import json
import re
import shutil
from pathlib import Path

import pytest

from reports import ASAN, BUGS, findings, line, log_of, symbolize
from tools import run

pytestmark = pytest.mark.lengthy


@pytest.fixture
def program(build, tmp_path):
    """A copy that a test may spoil."""
    folder = tmp_path / "Übung 1 (copy)"
    folder.mkdir()
    return Path(shutil.copy(build(BUGS, *ASAN), folder / "my app"))


@pytest.fixture
def log(program):
    return log_of(program, "global", 1000)


@pytest.fixture(params=["pyelftools", "llvm"])
def line_in(request):
    def line_in(log, *options):
        (finding,) = findings(log, "--engine", request.param, *options)
        return finding["locations"][0]["line"]

    return line_in


def assert_no_lines_because(log, cause, *options):
    report = json.loads(symbolize(log, "--json", "-", *options))
    (finding,) = report["findings"]
    assert not any(frame["line"] for at in finding["locations"] for frame in at["stack"])
    assert [problem for problem in report["unchecked"] if cause in problem]
    assert cause in symbolize(log, *options)


def split_off_debug_file(program, to, link):
    to.parent.mkdir(parents=True, exist_ok=True)
    run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, to)
    run("objcopy", "--strip-all", *[f"--add-gnu-debuglink={to}"] * link, program)


def test_a_missing_binary(program, log, line_in, tmp_path):
    moved = program.rename(tmp_path / "renamed")
    assert_no_lines_because(log, f"{program} is missing")
    assert line_in(log, "--binary", moved) == line("put")
    assert line_in(re.sub(r" \(BuildId: \w+\)", "", log), "--binary", moved) == line("put")


@pytest.mark.parametrize(("option", "cause"), [("-s", "is stripped"), ("-g", "build it with -g")])
def test_a_stripped_binary(build, program, log, line_in, option, cause):
    run("strip", option, program)
    assert_no_lines_because(log, cause)
    assert line_in(log, "--binary", build(BUGS, *ASAN)) == line("put")


def test_a_rebuilt_binary(build, program, log):
    other = build(BUGS, "-g", "-O1")
    shutil.copy(other, program)
    assert_no_lines_because(log, "has been rebuilt since")
    program.unlink()
    assert_no_lines_because(log, "is from another build", "--binary", other)


def test_a_file_that_is_no_binary(program, log):
    program.write_bytes(program.read_bytes()[:5000])
    assert_no_lines_because(log, "cannot be read as an ELF file")


def test_damaged_debug_information(program, log, tmp_path):
    (tmp_path / "noise").write_bytes(b"\xfe" * 5000)
    run("objcopy", f"--update-section=.debug_info={tmp_path}/noise", program)
    assert_no_lines_because(log, "is unreadable", "--engine", "pyelftools")


@pytest.mark.parametrize("place", ["app.debug", ".debug/app.debug"])
def test_a_debug_link(program, log, line_in, place):
    debug = program.parent / place
    split_off_debug_file(program, debug, link=True)
    assert line_in(log) == line("put")
    debug.write_bytes(debug.read_bytes() + b"another build")
    assert_no_lines_because(log, "app.debug is missing or from another build")


def test_a_debug_file_by_build_id(program, log, line_in, tmp_path):
    build_id = re.search(r"Build ID: (\w+)", run("readelf", "-n", program).stdout)[1]
    debug = tmp_path / "debug" / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
    split_off_debug_file(program, debug, link=False)
    assert line_in(log, "--debug-dir", tmp_path / "debug") == line("put")
    program.unlink()
    assert line_in(log, "--debug-dir", tmp_path / "debug") == line("put")


def test_a_source_map(log, tmp_path):
    (tmp_path / BUGS.name).write_bytes(BUGS.read_bytes().replace(b"mark: put", b"Gr\xf6\xdfe\r"))
    text = symbolize(log, "--source-map", f"{BUGS.parent}={tmp_path}", cwd=tmp_path)
    assert f"    bugs.cu:{line('put')}    data[at] = 1; // Gr" in text
    assert str(BUGS.parent) not in text


@pytest.mark.slow
@pytest.mark.parametrize("form", ["-shared", "-no-pie"])
def test_other_forms_of_binary(build, cxx, line_in, tmp_path, form):
    if form == "-no-pie":
        program = build(BUGS, *ASAN, form, cxx=cxx)
    else:
        library = build(BUGS, *ASAN, "-shared", "-fPIC", cxx=cxx)  # main is in it too
        # conda's linker does not look for a library's own dependencies on its run path.
        options = ("-fsanitize=address", "-Wl,--allow-shlib-undefined")
        run(cxx, *options, library, "-o", program := tmp_path / "program")
    log = log_of(program, "shared", 7)
    assert line_in(log) == line("tile")
    assert "0 bytes after tile" in log


@pytest.mark.slow
def test_an_optimized_kernel_without_debug_information(build, cxx):
    log = log_of(build(BUGS, "-O2", cxx=cxx), "null", 8)
    assert_no_lines_because(log, "build it with -g")
    assert findings(log)[0]["locations"][0]["function"] == "poke(char*, long)"
