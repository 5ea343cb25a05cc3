import shutil
import subprocess

import pytest

from cuda4cpu_debug.check import Options, Session
from cuda4cpu_driver.steps import libraries
from tools import PROGRAMS, line_of, run

pytestmark = pytest.mark.lengthy

FOLDER = PROGRAMS / "thrust"
STRICT = ("-Wall", "-Wextra", "-Werror")
OPENGL = "#define GL_VERSION_1_1 1"


def check(program, *arguments):
    with Session([program], Options([*arguments], stdout=subprocess.DEVNULL)) as session:
        findings = session.check().findings
        assert session.ending.status == 0
    return findings


@pytest.mark.parametrize(
    "name", ["algorithms", "cub", pytest.param("systems", marks=pytest.mark.slow)]
)
def test_results_are_right_and_the_checker_finds_no_error(build, cxx, name):
    findings = check(build(FOLDER / f"{name}.cu", "--check", *STRICT, cxx=cxx))
    assert [f.message for f in findings if "cudaMalloc fails" not in f.message] == []


def test_the_checker_finds_mistakes_in_calls_of_thrust(build):
    source = FOLDER / "algorithms.cu"
    race, overrun = check(build(source, "--check", *STRICT), "mistakes")
    assert (race.kind, race.kernel) == ("race", "thrust::for_each")
    assert race.locations[0].line == line_of(source, "race")
    assert (overrun.kind, overrun.kernel) == ("out-of-bounds", "thrust::reduce")
    assert line_of(source, "overrun") in [place.line for place in overrun.locations]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["algorithms", "cub"])
def test_optimized_and_under_asan(build, name):
    run(build(FOLDER / f"{name}.cu", "-O2", "-fsanitize=address"))


@pytest.mark.slow
@pytest.mark.parametrize("standard", ["c++14", "c++20"])
def test_a_host_source_can_include_thrust(tmp_path, standard):
    (tmp_path / "host.cpp").write_text("""
        #include <thrust/host_vector.h>
        #include <thrust/reduce.h>
        int main() { thrust::host_vector<int> v(3, 2); return thrust::reduce(v.begin(), v.end()); }
    """)
    run("cuda4cpu-c++", f"-std={standard}", "host.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out", check=False).returncode == 6


@pytest.mark.slow
@pytest.mark.parametrize("name", ["algorithms", "cub"])
def test_the_programs_are_valid_cuda(name, tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    source = FOLDER / f"{name}.cu"
    run("nvcc", "--extended-lambda", f"-I{PROGRAMS}", "--cuda", source, "-o", tmp_path / "out.ii")


@pytest.mark.parametrize(
    ("name", "header", "lacked"),
    [
        ("a.cu", "cufft.h", "cuFFT"),
        ("a.cpp", "cudaGL.h", "graphics interop"),
        ("a.cu", "cub/device/device_spmv.cuh", "such part of CUB"),
    ],
)
def test_a_header_that_we_lack_is_named_at_its_line(tmp_path, cxx, name, header, lacked):
    (tmp_path / name).write_text(f"\n#include <{header}>\n")
    done = run("cuda4cpu-c++", "-c", name, cwd=tmp_path, check=False, CUDA4CPU_CXX=cxx)
    assert done.returncode == 1
    last = done.stderr.splitlines()[-1]
    assert last.startswith(f"{name}:2:")
    assert last.endswith(f"error: '{header}' is not supported: cuda4cpu has no {lacked}")


@pytest.mark.parametrize(
    ("before", "after", "builds"),
    [("", "", False), (OPENGL, "", True), (OPENGL, "int x = cudaGLSetGLDevice(0);", False)],
)
def test_an_opengl_program_may_include_the_interop_but_not_use_it(before, after, builds):
    source = f"{before}\n#include <cuda_gl_interop.h>\n{after}"
    done = run("cuda4cpu-c++", "-E", "-x", "c++", "-", input=source, check=False)
    assert (done.returncode == 0, "has no graphics interop" in done.stderr) == (builds, not builds)


def test_a_missing_thrust_gives_the_install_line(monkeypatch):
    said = run("g++", "-E", "-", input="#include <thrust/absent.h>", check=False).stderr
    monkeypatch.setattr("sys.path", [])
    assert (
        "pip install nvidia-cuda-cccl-cu11" in libraries.lacking_header(b"", said.encode()).message
    )
