"""libcu++. tests/programs/check/tiles.cu has the checker's cases."""

import pytest

from tools import PROGRAMS, ROOT, line_of, needs_nvcc, run

SOURCE = PROGRAMS / "libcudacxx" / "library.cu"
WARNINGS = ("-Wall", "-Wextra", "-Werror")


@pytest.fixture
def program(build, cxx):
    return build(SOURCE, "-g", cxx=cxx)


@pytest.mark.parametrize(("workers", "schedule"), [(1, "forward"), (3, "reverse"), (2, "random:5")])
def test_program_passes_its_checks(program, workers, schedule):
    assert not run(program, CUDA4CPU_WORKERS=workers, CUDA4CPU_SCHEDULE=schedule).stderr


@pytest.mark.parametrize(
    ("bug", "mark", "words"),
    [
        ("few", "wait", "which lacks 8 of 40 arrivals"),
        ("many", "arrive", "more arrivals than its phase expects"),
        ("flag", "flag", "waiting in the loop"),
    ],
)
def test_a_wait_that_cannot_end_is_reported_at_its_line(program, bug, mark, words):
    (line,) = (line for line in run(program, bug).stderr.splitlines() if words in line)
    assert f"library.cu:{line_of(SOURCE, mark)}" in line


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["-O2 -std=c++20", "-fsanitize=address,undefined"])
def test_it_passes_optimized_and_sanitized(build, cxx, flags):
    assert "runtime error" not in run(build(SOURCE, *flags.split(), *WARNINGS, cxx=cxx)).stderr


@pytest.mark.slow
def test_the_checker_finds_nothing_in_it(build, cxx):
    assert "warning:" not in run("cuda4cpu-check", build(SOURCE, "--check", cxx=cxx)).stderr


@pytest.mark.slow
@pytest.mark.parametrize("standard", ["c++17", "c++20"])
def test_every_header_compiles_in_a_host_source(cxx, standard):
    folder = ROOT / "include"
    headers = [path for path in sorted((folder / "cuda").rglob("*")) if path.is_file()]
    source = "".join(f"#include <{path.relative_to(folder)}>\n" for path in headers)
    source += "int threadIdx; cuda::std::tuple<cuda::std::uint8_t> t; cuda::std::atomic_flag f;"
    options = [f"-std={standard}", f"-I{folder}", *WARNINGS, "-fsyntax-only"]
    run(cxx, *options, "-x", "c++", "-", input=source)


@needs_nvcc
@pytest.mark.slow
def test_program_is_valid_cuda(tmp_path):
    run("nvcc", "-arch=sm_80", "-ptx", f"-I{PROGRAMS}", SOURCE, "-o", tmp_path / "out.ptx")
