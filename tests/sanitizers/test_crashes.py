"""Faults in an ordinary build."""

import signal

import pytest

from reports import BUGS, CHOSEN, PLAIN, findings, line, log_of, places, user_frames
from tools import run


@pytest.fixture
def program(build, cxx):
    return build(BUGS, *PLAIN, cxx=cxx)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    ("bug", "argument", "number", "kind", "kernel", "mark"),
    [
        ("null", 8, signal.SIGSEGV, "out-of-bounds", "poke", "put"),
        ("global", 1 << 40, signal.SIGSEGV, "out-of-bounds", "poke", "put"),
        ("divide", 0, signal.SIGFPE, "undefined-behavior", "divide", "divide"),
        ("call", 0, signal.SIGSEGV, "undefined-behavior", "call", "call"),
        ("brkpt", 0, signal.SIGTRAP, "assert", "pause_here", "brkpt"),
    ],
)
def test_a_fault_names_its_thread_and_kills_by_its_signal(
    program, workers, bug, argument, number, kind, kernel, mark
):
    done = run(program, bug, argument, check=False, CUDA4CPU_WORKERS=workers)
    assert done.returncode == -number
    assert f"{CHOSEN} of {kernel}<<<4, 32>>>" in done.stderr
    (finding,) = findings(done.stderr)
    assert (finding["kind"], finding["locations"][0]["line"]) == (kind, line(mark))


def test_an_address_that_the_processor_refuses_outright_is_not_made_up(program):
    (finding,) = findings(log_of(program, "global", 1 << 60))
    assert "a wild or misaligned address" in finding["message"]
    assert (finding["memory"], finding["locations"][0]["line"]) == (None, line("put"))


def test_a_fault_names_the_nearest_allocation(program):
    (finding,) = findings(log_of(program, "global", 1 << 40))
    assert tuple(finding["memory"].values()) == ("device", "cudaMalloc", 1000, 1 << 40)
    assert user_frames(finding["locations"][0]) == [("put", line("put")), ("poke", line("poke"))]
    assert places(finding) == {
        "write": line("put"),
        "allocation": line("allocate"),
        "launch": line("launch"),
    }


@pytest.mark.parametrize("bug", ["recurse", "thread"])
def test_overflow_names_the_setting(program, bug):
    done = run(program, bug, 1000, check=False)
    assert done.returncode == -signal.SIGSEGV
    (finding,) = findings(done.stderr)
    assert (finding["kind"], finding["locations"][0]["thread"]) == ("stack-overflow", [6, 0, 0])
    assert "CUDA4CPU_STACK_SIZE=2048K" in finding["help"]


def test_that_setting_cures_the_overflow(program):
    assert run(program, "recurse", 1000, CUDA4CPU_STACK_SIZE="2048K").stderr == ""


@pytest.mark.parametrize(
    ("bug", "status"), [("host", -signal.SIGSEGV), ("sent", -signal.SIGSEGV), ("handled", 42)]
)
def test_the_host_and_its_handlers_are_left_alone(program, bug, status):
    done = run(program, bug, 1 << 40, check=False)
    assert (done.returncode, done.stderr) == (status, "")


def test_the_fatal_signal_comes_from_the_faulting_instruction(build):
    steps = ["run", "continue", "frame", "print $_siginfo._sifields._sigfault.si_addr"]
    options = [word for step in steps for word in ("-ex", step)]
    output = log_of("gdb", "-nx", "-batch", *options, "--args", build(BUGS, *PLAIN), "null", 8)
    assert output.count("received signal SIGSEGV") == 2
    assert f"bugs.cu:{line('put')}" in output.rpartition("SIGSEGV")[2]
    assert "(void *) 0x8\n" in output


@pytest.mark.parametrize(
    ("bug", "kind", "severity", "marks"),
    [
        ("assert", "assert", "error", ["assert"]),
        ("trap", "assert", "error", ["trap"]),
        ("split", "divergent-barrier", "warning", ["first barrier", "second barrier"]),
        ("stall", "deadlock", "error", ["stall barrier", "stall shuffle"]),
    ],
)
def test_the_runtimes_other_reports_become_findings(build, bug, kind, severity, marks):
    (finding,) = findings(log_of(build(BUGS, *PLAIN), bug))
    *involved, launch = finding["locations"]
    assert (finding["kind"], finding["severity"]) == (kind, severity)
    assert [location["line"] for location in involved] == [line(mark) for mark in marks]
    assert (launch["role"], launch["function"]) == ("launch", "main")
