"""Kernels that launch kernels. tests/programs/check/children.cu has the checker's cases."""

import pytest

from tools import PROGRAMS, line_of, needs_nvcc, run

SOURCE = PROGRAMS / "children" / "launches.cu"


@pytest.fixture
def program(build, cxx):
    return build(SOURCE, "-g", cxx=cxx)


@pytest.mark.parametrize(("workers", "schedule"), [(1, "forward"), (3, "reverse"), (2, "random:5")])
def test_program_passes_its_checks(program, workers, schedule):
    assert not run(program, CUDA4CPU_WORKERS=workers, CUDA4CPU_SCHEDULE=schedule).stderr


def test_a_childs_failure_reaches_the_host_and_names_its_launch(program):
    report = run(program, "fails").stderr
    assert f"launches.cu:{line_of(SOURCE, 'assert')}" in report
    launch = line_of(SOURCE, "failing launch")
    assert f"launches.cu:{launch} by thread (0, 0, 0) of block (0, 0, 0)" in report


def test_a_function_of_the_host_is_refused(program):
    done = run(program, "host", check=False)
    assert done.returncode != 0
    assert "a kernel called cudaDeviceReset, which only the host can call" in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-O2 -Wall -Wextra -Werror", "-fsanitize=address,undefined"])
def test_it_passes_optimized_and_sanitized(build, cxx, flags):
    assert "runtime error" not in run(build(SOURCE, *flags.split(), cxx=cxx)).stderr


@pytest.mark.slow
def test_the_checker_finds_no_error_in_it(build, cxx):
    run("cuda4cpu-check", build(SOURCE, "--check", cxx=cxx))


@needs_nvcc
@pytest.mark.slow
def test_program_is_valid_cuda(tmp_path):
    run("nvcc", "-arch=sm_80", "-rdc=true", "-ptx", f"-I{PROGRAMS}", SOURCE, "-o", tmp_path / "out")
