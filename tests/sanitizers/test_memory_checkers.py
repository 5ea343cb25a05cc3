"""AddressSanitizer, LeakSanitizer, UBSan and Valgrind on kernels."""

import pytest

from reports import (
    ASAN,
    BUGS,
    CHOSEN,
    PLAIN,
    UBSAN,
    VALGRIND,
    findings,
    line,
    log_of,
    places,
    user_frames,
)
from tools import PROGRAMS, run

pytestmark = pytest.mark.lengthy

CORRECT = PROGRAMS / "sanitizers" / "correct.cu"
slow = pytest.mark.slow

# bug, index, the marked line, and the object as its declaration has it: space, name, size, offset
OVERRUNS = [
    ("global", 1000, "put", ("device", "cudaMalloc", 1000, 1000)),
    ("global", -1, "put", ("device", "cudaMalloc", 1000, -1)),
    ("shared", 7, "tile", ("shared", "tile", 28, 28)),
    ("shared", -1, "tile", ("shared", "tile", 28, -4)),
    ("shared", 200, "tile", ("shared", "tile", 28, 800)),
    ("shared-bytes", 7, "tile", ("shared", "tile", 7, 7)),
    ("shared-bytes", -1, "tile", ("shared", "tile", 7, -1)),
    ("outer", 8, "outer", ("shared", "outer", 32, 32)),
    ("dynamic", 9, "dynamic", ("dynamic shared", "extern __shared__", 36, 36)),
    ("dynamic", -1, "dynamic", ("dynamic shared", "extern __shared__", 36, -4)),
    ("dynamic", 20000, "dynamic", ("dynamic shared", "extern __shared__", 36, 80000)),
    ("table", 10, "table", ("device", "table", 40, 40)),
    ("table", -1, "table", ("device", "table", 40, -4)),
    ("table", 200, "table", ("device", "table", 40, 800)),
    ("weights", 5, "weights", ("constant", "weights", 10, 10)),
    ("words", 2, "words", ("device", "tables::words", 16, 16)),
]
QUICK_UNDER_VALGRIND = {("global", 1000), ("shared", 7), ("dynamic", 9), ("weights", 5)}


def assert_overrun(log, mark, memory):
    assert CHOSEN in log
    (finding,) = findings(log)
    access = finding["locations"][0]
    assert finding["kind"] == "out-of-bounds"
    assert (access["file"], access["line"]) == (str(BUGS), line(mark))
    assert (access["thread"], access["block"]) == ([6, 0, 0], [2, 0, 0])
    assert tuple(finding["memory"].values()) == memory


@pytest.mark.parametrize(("bug", "index", "mark", "memory"), OVERRUNS)
def test_asan_catches_an_overrun(build, cxx, bug, index, mark, memory):
    assert_overrun(log_of(build(BUGS, *ASAN, cxx=cxx), bug, index), mark, memory)


@pytest.mark.parametrize(
    ("bug", "index", "mark", "memory"),
    [pytest.param(*row, marks=() if row[:2] in QUICK_UNDER_VALGRIND else slow) for row in OVERRUNS],
)
def test_valgrind_catches_an_overrun_in_an_ordinary_build(build, cxx, bug, index, mark, memory):
    assert_overrun(log_of(*VALGRIND, build(BUGS, *PLAIN, cxx=cxx), bug, index), mark, memory)


@pytest.mark.parametrize("tool", ["asan", "valgrind"])
def test_use_after_free_has_all_four_places(build, cxx, tool):
    asan = tool == "asan"
    program = build(BUGS, *(ASAN if asan else PLAIN), cxx=cxx)
    (finding,) = findings(log_of(*(() if asan else VALGRIND), program, "freed", 4))
    assert finding["kind"] == "use-after-free"
    assert (finding["kernel"], finding["launch"]["grid"]) == ("poke", [4, 1, 1])
    assert tuple(finding["memory"].values()) == ("device", "cudaMalloc", 1000, 4)
    assert user_frames(finding["locations"][0]) == [("put", line("put")), ("poke", line("poke"))]
    assert places(finding) == {
        "write": line("put"),
        "free": line("free"),
        "allocation": line("allocate"),
        "launch": line("launch"),
    }


def test_the_added_line_follows_the_report_into_its_file(build, tmp_path):
    output = log_of(build(BUGS, *ASAN), "global", 1000, ASAN_OPTIONS=f"log_path={tmp_path}/log")
    (log,) = tmp_path.iterdir()
    assert output == ""
    launch = f"poke<<<4, 32>>>, launched from main, {BUGS}:{line('launch')}"
    assert f"cuda4cpu: the error above is in {CHOSEN} of {launch}\n" in log.read_text()


@pytest.mark.parametrize("tool", ["asan", "valgrind"])
def test_a_host_error_gets_no_thread(build, tool):
    command = [build(BUGS, *ASAN)] if tool == "asan" else [*VALGRIND, build(BUGS, *PLAIN)]
    log = log_of(*command, "host", 1000)
    (finding,) = findings(log)
    assert "of block (" not in log
    assert (finding["kernel"], places(finding)["write"]) == ("", line("host"))


def test_valgrind_names_the_thread_that_uses_an_uninitialized_value(build):
    (finding,) = findings(log_of(*VALGRIND, build(BUGS, *PLAIN), "uninitialized"))
    first = finding["locations"][0]
    assert finding["kind"] == "uninitialized"
    assert (first["line"], first["thread"]) == (line("branch"), [6, 0, 0])


def test_valgrind_gets_no_line_for_the_repeats_that_it_leaves_out(build):
    log = log_of(*VALGRIND, build(BUGS, *PLAIN), "everyone")
    assert log.count("Invalid write") == log.count("the error above is in") == 1
    assert "thread (0, 0, 0) of block (0, 0, 0)" in log


def test_asan_says_how_to_get_more_stack(build, cxx):
    (finding,) = findings(log_of(build(BUGS, *ASAN, cxx=cxx), "recurse", 100000))
    assert (finding["kind"], finding["kernel"]) == ("stack-overflow", "recurse")
    assert "CUDA4CPU_STACK_SIZE" in finding["help"]


def test_leaks_are_still_found(build, cxx):
    (finding,) = findings(log_of(build(BUGS, *ASAN, cxx=cxx), "leak"))
    assert (finding["kind"], finding["severity"]) == ("leak", "warning")
    assert places(finding) == {"allocation": line("leak")}


@pytest.mark.parametrize("options", ["", "print_stacktrace=1:symbolize=0", "halt_on_error=1"])
def test_ubsan_names_the_thread(build, cxx, options):
    (finding,) = findings(log_of(build(BUGS, *UBSAN, cxx=cxx), "overflow", UBSAN_OPTIONS=options))
    first = finding["locations"][0]
    assert finding["kind"] == "undefined-behavior"
    assert finding["launch"] == {"grid": [4, 1, 1], "block": [32, 1, 1], "dynamic_shared": 16}
    assert (first["line"], first["thread"], first["block"]) == (line("add"), [6, 0, 0], [2, 0, 0])


def test_a_crash_under_ubsan_names_the_thread(build, cxx):
    last = findings(log_of(build(BUGS, *UBSAN, cxx=cxx), "global", 1 << 40))[-1]
    assert (last["kind"], last["locations"][0]["thread"]) == ("out-of-bounds", [6, 0, 0])


@pytest.mark.parametrize("ending", [[], ["exit"]])
@pytest.mark.parametrize(
    "flags",
    [
        "-O1 -fsanitize=address,undefined",
        pytest.param("-O0 -fsanitize=address", marks=slow),
        pytest.param("-O2 -fsanitize=leak", marks=slow),
    ],
)
def test_the_sanitizers_are_silent_on_a_correct_program(build, cxx, flags, ending):
    program = build(CORRECT, "--allow-host-code", "-g", *flags.split(), cxx=cxx)
    for workers, schedule, fake_stacks in [(1, "forward", 0), (2, "random:1", 1)]:
        done = run(
            program,
            *ending,
            CUDA4CPU_WORKERS=workers,
            CUDA4CPU_SCHEDULE=schedule,
            ASAN_OPTIONS=f"detect_stack_use_after_return={fake_stacks}",
        )
        assert done.stderr == ""


@slow
@pytest.mark.parametrize("ending", [[], ["exit"]])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_valgrind_is_silent_on_a_correct_program(build, cxx, level, ending):
    program = build(CORRECT, "--allow-host-code", "-g", level, cxx=cxx)
    assert run(*VALGRIND, "--leak-check=full", program, *ending).stderr == ""


@pytest.mark.parametrize("option", ["-fsanitize=thread", "-fsanitize=undefined,thread"])
def test_thread_sanitizer_is_refused(tmp_path, option):
    done = run("cuda4cpu-c++", option, BUGS, "-o", tmp_path / "program", check=False)
    assert done.returncode == 1
    assert "cuda4cpu-check" in done.stderr
    assert not list(tmp_path.iterdir())
