"""Stepping stays in one CUDA thread; watchpoints name the writer."""

import re
import signal
from pathlib import Path

import pytest

from debugger import at
from tools import PROGRAMS


def test_next_stays_in_its_thread_across_a_barrier(gdb, kernels):
    gdb.start(kernels, until="store", thread=6, block=2)
    gdb.next(times=3)
    assert gdb.value("other") == 1850


def test_breakpoints_do_not_take_a_step_over(gdb, kernels):
    gdb.start(kernels, "mirror", 64, 256, until="store")
    gdb(f"break {at('load')}")
    first = gdb.thread()
    gdb.next(times=3)
    assert gdb.thread() == first
    assert gdb.stands_at("result")
    assert "stop only if" not in gdb("info breakpoints")
    gdb("continue")
    assert gdb.thread() != first


def test_next_stays_in_its_thread_when_a_grid_stride_loop_takes_turns(gdb, build, toolchain):
    source = PROGRAMS / "exec" / "strides.cu"
    gdb.open(build(source, "-g", "-O2", "-Wall", "-Wextra", "-Werror", cxx=toolchain[1]))
    gdb(f"break {at('visit', source)}")
    gdb("ignore 1 45")
    gdb("run")
    for _ in range(12):
        assert "strides.h" not in gdb.next()
        assert gdb.thread() == "thread (0, 0, 0) of block (0, 0, 0)"
    gdb("cuda4cpu thread 63")
    assert gdb.thread() == "thread (63, 0, 0) of block (0, 0, 0)"
    assert gdb.frames()[0] == ("visit", at("loop", source))


def test_next_in_a_parked_thread_goes_one_line(gdb, kernels):
    gdb.start(kernels, until="store", thread=6, block=2)
    gdb("cuda4cpu thread 3")
    gdb.next()
    assert gdb.stands_at("load")
    gdb.next()
    assert (gdb.value("threadIdx.x"), gdb.value("other")) == (3, 1880)


def test_stepping_through_shuffles(gdb, kernels):
    gdb.start(kernels, "total", until="shuffle", thread=5, block=1)
    gdb("delete")
    gdb("cuda4cpu thread 2")
    gdb("step")
    assert gdb.stands_at("add")
    assert gdb.value("theirs") == 19
    for mark in (None, "shuffle", "add"):
        gdb("step")
        assert not mark or gdb.stands_at(mark)
    assert gdb.thread() == "thread (2, 0, 0) of block (1, 0, 0)"


def test_finish_and_until_from_a_parked_thread(gdb, kernels):
    gdb.start(kernels, "total", until="shuffle", thread=5, block=1)
    gdb("cuda4cpu thread 0")
    gdb("condition 1 threadIdx.x != 0")
    assert "Value returned is $1 = 528" in gdb("finish")
    gdb(f"until {at('second barrier')}")
    assert gdb.thread() == "thread (0, 0, 0) of block (1, 0, 0)"
    assert gdb.value("out[1]") == 2080


def test_step_does_not_enter_our_headers(gdb, kernels):
    gdb.start(kernels, "total", until="library", thread=0)
    # With clang, gdb stops once more in the line, after the inlined function.
    steps = "".join(gdb("step") for _ in range(3))
    assert "out[blockIdx.x] =" in steps
    assert "toolkit/include" not in steps


def test_a_step_leaves_nothing_behind(gdb, kernels):
    for resume in ("continue", "run"):
        gdb.start(kernels, until="load", thread=6, block=2)
        gdb("delete")
        gdb.next()
        assert "exited normally" in gdb(resume)
        assert '"step"' not in gdb("show scheduler-locking")


def test_stepping_off_the_end_says_so(gdb, kernels):
    gdb.start(kernels, until="result", thread=6, block=2)
    assert gdb.next(times=2).endswith("[thread (6, 0, 0) of block (2, 0, 0) has ended]\n")
    assert "nothing to step" in gdb("next")
    assert "exited normally" in gdb("continue")


def test_stepping_off_the_end_of_an_inlined_kernel(gdb, optimized):
    gdb.start(optimized, "scale", until="scale", thread=6, block=2)
    steps = gdb.next(times=4)
    assert "[thread (6, 0, 0) of block (2, 0, 0) has ended]" in steps
    assert "thread (7, 0, 0)" not in steps


def test_watchpoints_name_the_writer(gdb, kernels):
    gdb.start(kernels, until="store", thread=0, block=2, CUDA4CPU_WORKERS="1")
    gdb("watch -l tile[9]")
    assert "[thread (9, 0, 0) of block (2, 0, 0) in" in gdb("continue")
    gdb("delete")
    gdb("watch -l out[200] if $laneid == 8")
    assert "[thread (8, 0, 0) of block (3, 0, 0) in" in gdb("continue")


ENDLESS_CALL = """\
__device__ unsigned count_up(unsigned step)
{
    unsigned n = 1;
    while (n < 1000) n += step;
    return n;
}
__global__ void count(unsigned *out, unsigned step)
{
    *out = count_up(step);
}
int main()
{
    unsigned *out;
    cudaMalloc(&out, 4);
    count<<<64, 32>>>(out, 0);
}
"""


@pytest.mark.parametrize(
    ("command", "locking"), [("next", "replay"), ("cuda4cpu sync", "replay"), ("next", "off")]
)
def test_ctrl_c_interrupts_a_worker(gdb, build, toolchain, command, locking):
    gdb.open(build(ENDLESS_CALL, "-g", cxx=toolchain[1]))
    gdb("tbreak main")
    gdb("break 9 if threadIdx.x == 0 && $_thread == 2")
    gdb("run")
    gdb(f"set scheduler-locking {locking}")
    gdb("continue")
    worker = re.search(r"LWP (\d+)", gdb("thread"))[1]
    answer = gdb.interrupt(command)
    assert "received signal SIGINT" in answer
    assert "has ended" not in answer
    assert gdb.frames()[0][0] == "count_up"
    blocked = re.search(r"SigBlk:\s+(\w+)", Path(f"/proc/{worker}/status").read_text())[1]
    assert int(blocked, 16) >> signal.SIGINT - 1 & 1
