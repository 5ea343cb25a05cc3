"""Cooperative groups in correct programs, and what a misuse reports."""

import pytest

from tools import PROGRAMS, ROOT, line_of, needs_nvcc, run

FOLDER = PROGRAMS / "groups"
WARNINGS = ("-Wall", "-Wextra", "-Werror")
CORRECT = ["warps", "wide", "spaces"]


@pytest.fixture(scope="session")
def program(build, cxx):
    return lambda name: build(FOLDER / f"{name}.cu", "-g", *WARNINGS, cxx=cxx)


def place(mark):
    return f"bugs.cu:{line_of(FOLDER / 'bugs.cu', mark)}"


@pytest.mark.parametrize("name", CORRECT)
@pytest.mark.parametrize(("workers", "schedule"), [(1, "forward"), (3, "reverse"), (2, "random:5")])
def test_program_passes_its_checks(program, name, workers, schedule):
    done = run(program(name), CUDA4CPU_WORKERS=workers, CUDA4CPU_SCHEDULE=schedule)
    assert "warning" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT)
@pytest.mark.parametrize("flags", ["-O2 -std=c++20", "-fsanitize=address,undefined"])
def test_it_does_so_optimized_and_sanitized(build, cxx, name, flags):
    done = run(build(FOLDER / f"{name}.cu", *flags.split(), *WARNINGS, cxx=cxx))
    assert "runtime error" not in done.stderr


@needs_nvcc
@pytest.mark.slow
@pytest.mark.parametrize("name", [*CORRECT, "bugs"])
def test_program_is_valid_cuda(tmp_path, name):
    source = FOLDER / f"{name}.cu"
    run("nvcc", "-arch=sm_80", "-ptx", f"-I{PROGRAMS}", source, "-o", tmp_path / "out.ptx")


def test_a_divergent_sync_names_the_users_lines(program):
    report = run(program("bugs"), "divergent").stderr
    assert "warning: divergent barrier" in report
    assert place("member") in report
    assert place("function") in report


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize(
    ("bug", "mark", "wait"),
    [
        ("reduce", "reduce", "(0, 0, 0) to (15, 0, 0): waiting in the warp function"),
        ("invoke", "invoke", "(0, 0, 0) to (15, 0, 0): waiting in the warp function"),
        ("tile", "tile", "(64, 0, 0) to (95, 0, 0): waiting in the tile function"),
        ("ragged", "ragged", "(64, 0, 0) to (95, 0, 0): waiting in the tile function"),
        ("returns", "grid", "(0, 0, 0) to (7, 0, 0): waiting in the grid's barrier"),
    ],
)
def test_a_wait_that_cannot_end_is_one_deadlock(program, bug, mark, wait, workers):
    done = run(program("bugs"), bug, CUDA4CPU_WORKERS=workers)
    assert done.stderr.count("error: deadlock") == 1
    assert any(wait in line and place(mark) in line for line in done.stderr.splitlines())
    assert done.stdout != "cudaSuccess\n"


def test_a_block_that_spins_for_ever_is_reported_with_those_that_wait_for_it(program):
    report = run(program("bugs"), "spins").stderr
    assert place("spin") in report
    assert place("after spin") in report


def test_a_failed_block_ends_the_others_without_a_deadlock(program):
    done = run(program("bugs"), "asserts")
    assert done.stdout == "cudaErrorAssert\n"
    assert "deadlock" not in done.stderr


@pytest.mark.parametrize(
    ("bug", "mark", "reason"),
    [("ordinary", "first grid", "cudaLaunchCooperativeKernel"), ("odd", "odd", "power of two")],
)
def test_what_traps_on_a_gpu_traps_with_a_reason(program, bug, mark, reason):
    done = run(program("bugs"), bug)
    assert done.stdout == "cudaErrorLaunchFailure\n"
    (line,) = (line for line in done.stderr.splitlines() if reason in line)
    assert place(mark) in line


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("tiled_partition<24>(block)", "power of two"),
        ("tiled_partition<64>(tiled_partition<32>(block))", "no smaller"),
        ("reduce(block, 1, plus<int>())", "need a tile"),
    ],
)
def test_what_nvcc_refuses_does_not_compile(tmp_path, call, message):
    source = tmp_path / "bad.cu"
    source.write_text(f"""#include <cooperative_groups/reduce.h>
        using namespace cooperative_groups;
        __global__ void k() {{ auto block = this_thread_block(); {call}; }}""")
    done = run("cuda4cpu-c++", "-c", source, cwd=tmp_path, check=False)
    assert done.returncode != 0
    assert message in done.stderr


def test_a_host_source_keeps_the_names_of_the_built_in_variables(cxx):
    source = "#include <cooperative_groups.h>\nint threadIdx, warpSize;\n"
    run(cxx, f"-I{ROOT / 'include'}", "-fsyntax-only", "-x", "c++", "-", input=source)
