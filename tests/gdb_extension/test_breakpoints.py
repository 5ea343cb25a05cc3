"""Filtered breakpoints give exactly the hits of unfiltered ones, and the runtime's own stops."""

import re

import pytest

from debugger import at

BLOCKS, THREADS = 6, 40
HINT = "which is slow"
# Each condition beside the same in Python, of thread t in block b.
CONDITIONS = {
    '$threadIdx("x") == 6 && $blockIdx("x") == 2': lambda t, b: (t, b) == (6, 2),
    "threadIdx.x >= 38 && blockIdx.x > 3 || !threadIdx.x": lambda t, b: (
        (t >= 38 and b > 3) or not t
    ),
    "$laneid == 3 && $warpid() == 1": lambda t, b: t == 35,
    "i == 199 || i % 100 == 1": lambda t, b: b * THREADS + t in (1, 101, 199, 201),
    "blockIdx.x == 4 && out[0] >= 0 && in[i] % 16 == 0": lambda t, b: b == 4 and t % 16 == 0,
    "threadIdx.x - 1 > 37": lambda t, b: t in (0, 39),
}


def logged(output, label):
    return sorted(map(int, re.findall(rf"{label}=(\d+)", output)))


@pytest.mark.parametrize(
    ("fast", "schedule"),
    [("on", "forward"), ("on", "random:3"), pytest.param("off", "forward", marks=pytest.mark.slow)],
)
def test_no_hit_is_lost_or_invented(gdb, kernels, fast, schedule):
    gdb.open("--args", kernels, "mirror", BLOCKS, THREADS, CUDA4CPU_SCHEDULE=schedule)
    gdb(f"set cuda4cpu fast-conditions {fast}")
    for number, condition in enumerate(CONDITIONS, 1):
        gdb(f'dprintf {at(("store", "load", "result")[number % 3])}, "hit{number}=%d\\n", i')
        gdb(f"condition {number} {condition}")
    output = gdb("run")
    for number, holds in enumerate(CONDITIONS.values(), 1):
        expected = [b * THREADS + t for b in range(BLOCKS) for t in range(THREADS) if holds(t, b)]
        assert logged(output, f"hit{number}") == expected
    assert re.findall("stop only if (.*)", gdb("info breakpoints")) == list(CONDITIONS)


def test_commands_ignore_counts_and_reruns_in_a_plain_loop(gdb, optimized):
    gdb.open("--args", optimized, "scale", 4096, 256)
    gdb(f"break {at('scale')} if threadIdx.x == 200 && blockIdx.x % 1000 == 7")
    gdb('commands\nsilent\nprintf "block=%d\\n", blockIdx.x\ncontinue\nend')
    assert logged(gdb("run"), "block") == sorted(2 * [7, 1007, 2007, 3007, 4007])
    gdb("ignore 1 7")
    assert len(logged(gdb("run"), "block")) == 3
    listing = gdb("info breakpoints")
    assert "already hit 10 times" in listing
    assert "stop only if threadIdx.x == 200 && blockIdx.x % 1000 == 7\n" in listing


def test_a_breakpoint_in_the_source_stops_in_its_caller(gdb, kernels):
    gdb.open("--args", kernels, "brkpt")
    assert "Stopped at __brkpt()" in gdb("run")
    assert gdb.stands_at("brkpt")
    assert gdb.thread() == "thread (5, 0, 0) of block (1, 0, 0)"
    assert gdb.value("twice") == 10
    gdb("next")
    assert gdb.stands_at("after brkpt")
    assert "exited normally" in gdb("continue")


def test_a_global_index_is_filtered(gdb, kernels):
    # Unfiltered, this takes gdb minutes and draws the hint.
    gdb.open("--args", kernels, "mirror", 4096, 256)
    gdb(f"tbreak {at('load')} if i == 999999")
    assert HINT not in gdb("run")
    assert gdb.thread() == "thread (63, 0, 0) of block (3906, 0, 0)"
    assert "No breakpoints" in gdb("info breakpoints")
    assert "exited normally" in gdb("continue")


def test_a_reassigned_variable_is_not_filtered_and_draws_one_hint(gdb, kernels):
    gdb.open("--args", kernels, "scale", 16, 256, CUDA4CPU_WORKERS="1")
    gdb(f"break {at('scale')} if moved == 3200")
    output = gdb("run")
    assert HINT in output
    assert output.count("blockIdx.x == 3 && threadIdx.x == 7 && (moved == 3200)") == 1
    assert gdb.value("i") == 3199
    assert HINT not in gdb("continue")


def test_a_condition_can_change_in_the_middle_of_a_plain_loop(gdb, kernels):
    gdb.start(kernels, "scale", until="scale", CUDA4CPU_WORKERS="1")
    for index in (20, 22, 300):
        gdb(f"condition 1 i == {index}")
        gdb("continue")
        assert gdb.value("i") == index


def test_a_disabled_breakpoint_stays_disabled(gdb, kernels):
    gdb.open(kernels)
    gdb(f"break {at('store')} if threadIdx.x == 1")
    gdb(f"break {at('load')} if i == 70")
    gdb("disable 1.1")
    gdb("run")
    assert gdb.stands_at("load")
    assert "exited normally" in gdb("continue")


def test_a_kernels_name_stops_in_cuda_threads_only(gdb, kernels):
    for scene, name in (("mirror", "mirror"), ("total", "total")):
        gdb.open("--args", kernels, scene, 1)
        gdb(f"break {name}")
        assert "[thread (0, 0, 0) of block (0, 0, 0) in" in gdb("run")


def test_break_on_launch(gdb, kernels):
    gdb.open("--args", kernels, "scale", CUDA4CPU_WORKERS="1")
    gdb("set cuda break_on_launch application")
    for command in ("run", "continue"):
        assert "Stopped at the launch of scale<<<8, 64>>>" in gdb(command)
        assert gdb.thread() == "thread (0, 0, 0) of block (0, 0, 0)"
    assert "exited normally" in gdb("continue")


@pytest.mark.parametrize(
    ("scene", "cause", "mark", "setting"),
    [
        ("refused", "cudaErrorInvalid", "refused", "api-error"),
        ("assert", "a failed assertion", "assert", "assert"),
        ("split", "a divergent barrier", "high half", "divergent-barrier"),
        ("stuck", "a deadlock", "blocked", "deadlock"),
    ],
)
def test_faults_stop_at_the_users_frame(gdb, kernels, scene, cause, mark, setting):
    gdb.open("--args", kernels, scene)
    assert f"Stopped at {cause}" in gdb("run")
    assert gdb.stands_at(mark)
    assert "exited" in gdb("continue")
    gdb(f"set cuda4cpu break-on-{setting} off")
    assert "exited" in gdb("run")
