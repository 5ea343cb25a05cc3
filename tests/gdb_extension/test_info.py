"""The `info cuda4cpu` tables."""

import re

import pytest

from debugger import at


def rows(table):
    return [re.split(r"  +", line.strip()) for line in table.strip("\n").split("\n")[1:]]


def test_tables_merge_runs_and_star_the_focus(gdb, kernels):
    gdb.start(kernels, "mirror", 8, 128, until="store", thread=70, block=2, CUDA4CPU_WORKERS="1")
    assert rows(gdb("info cuda4cpu kernels")) == [
        ["* 1", "mirror<<<8, 128>>>", at("launch"), "2 ended, 1 resident, 5 not started"]
    ]
    assert rows(gdb("info cuda blocks")) == [
        ["* 1", "(2, 0, 0)", "1", "57 not-started, 1 running, 70 barrier"]
    ]
    assert rows(gdb("info cuda4cpu threads")) == [
        ["1", "(2, 0, 0)", "(0, 0, 0) to (69, 0, 0)", "70", "barrier", at("barrier")],
        ["* 1", "(2, 0, 0)", "(70, 0, 0)", "1", "running", at("store")],
        ["1", "(2, 0, 0)", "(71, 0, 0) to (127, 0, 0)", "57", "not-started"],
    ]
    assert [row[:2] for row in rows(gdb("info cuda4cpu warps"))] == [
        ["(2, 0, 0)", "0-1"],
        ["* (2, 0, 0)", "2"],
        ["(2, 0, 0)", "3"],
    ]
    assert [row[1] for row in rows(gdb("info cuda4cpu lanes"))] == ["0-5", "6", "7-31"]
    assert [row[2] for row in rows(gdb("info cuda4cpu threads warp 2 state barrier"))] == [
        "(64, 0, 0) to (69, 0, 0)"
    ]
    assert "Nothing resident matches" in gdb("info cuda4cpu threads block 5")
    assert 'There is no state "asleep"' in gdb("info cuda4cpu threads state asleep")


def test_barriers_shows_who_is_missing(gdb, kernels):
    gdb.open("--args", kernels, "stuck")
    gdb("run")
    assert gdb("info cuda4cpu barriers").split("\n")[1:4] == [
        f"    warp function at {at('stuck')}, warp 0, mask 0xffffffff",
        "      waiting: 16 threads, (0, 0, 0) to (15, 0, 0)",
        f"      missing: 16 threads, (16, 0, 0) to (31, 0, 0): barrier at {at('blocked')}",
    ]


def test_shared_lists_static_and_dynamic_variables(gdb, kernels):
    gdb.start(kernels, "total", until="add", thread=0)
    sizes = {row[0]: row[2] for row in rows(gdb("info cuda4cpu shared"))}
    assert sizes == {"file_scope": "16", "partial": "8"}


def test_memory_names_an_address(gdb, kernels):
    gdb.start(kernels, until="store", thread=6, block=2)
    answer = gdb("info cuda4cpu memory in + 3")
    assert "at offset 12 of device memory from cudaMalloc, 2048 bytes" in answer
    assert f"called from main at {at('allocate')}" in answer
    assert "4 bytes past the end of device memory" in gdb("info cuda4cpu memory &in[513]")
    assert "offset 8 of the __shared__ variable tile" in gdb("info cuda4cpu memory &tile[2]")
    assert "the __device__ variable calls" in gdb("info cuda4cpu memory &calls")
    assert "in no live CUDA allocation" in gdb("info cuda4cpu memory 64")
    assert len(rows(gdb("info cuda4cpu memory"))) == 3


def test_every_command_has_help_and_completes(gdb, kernels):
    gdb.open(kernels)
    for prefix, expected in (("cuda4cpu", "goto"), ("info cuda4cpu", "barriers")):
        commands = gdb(f"complete {prefix} ").strip().split("\n")
        assert f"{prefix} {expected}" in commands
        for command in commands:
            assert "Usage: " in gdb(f"help {command}")
    assert gdb("complete cuda4cpu block 2 th").strip() == "cuda4cpu block 2 thread"
    assert "set cuda break-on-launch" in gdb("complete set cuda br")


LAPS = """\
__global__ void k(int *out, bool in_warp)
{
    int value = threadIdx.x;
    for (int turn = 0; turn < 4; ++turn) {
        if (blockIdx.x == 2 && threadIdx.x == 40 && turn == 3) out[0] = value;
        if (in_warp) value += __shfl_xor_sync(~0u, value, 0);
        else __syncthreads(), value *= 2;
    }
}
int main(int count, char **) { k<<<4, 64>>>(nullptr, count > 1); }
"""


@pytest.mark.parametrize(
    ("argument", "waiting"), [("", ["40", "barrier"]), ("warp", ["8", "warp-function"])]
)
def test_states_are_true_in_a_block_that_no_breakpoint_has_slowed(gdb, build, argument, waiting):
    gdb.open(build(LAPS, "-g"), CUDA4CPU_WORKERS="1")
    assert "SIGSEGV" in gdb(f"run {argument}")
    states = [row[3:5] for row in rows(gdb("info cuda4cpu threads"))]
    assert states[-3:] == [waiting, ["1", "running"], ["23", "ready"]]
    gdb("cuda4cpu thread 35")
    assert gdb.value("value") == 35 * 8
    assert gdb.frames()[-1][0] == "main"
