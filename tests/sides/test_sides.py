"""The two sides of a source: each on its own, in one object."""

import re
from pathlib import Path

import pytest

from tools import PROGRAMS, line_of, needs_nvcc, run

SIDES = PROGRAMS / "sides"
NAMES = ["separate", "arithmetic", "lenient", "spins"]


@pytest.mark.parametrize("level", ["-O2", pytest.param("-O0", marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", NAMES)
def test_program(build, cxx, name, level):
    assert run(build(SIDES / f"{name}.cu", level, cxx=cxx), CUDA4CPU_WORKERS=1).stderr == ""


@needs_nvcc
@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_program_is_valid_cuda(tmp_path, name):
    source = SIDES / f"{name}.cu"
    run("nvcc", "--extended-lambda", "-c", f"-I{PROGRAMS}", source, "-o", tmp_path / "out")


@pytest.mark.slow
def test_the_hosts_options_change_no_kernels_result(build):
    run(build(SIDES / "arithmetic.cu", "-Ofast", "-ffast-math", "-ftrapv"))


def test_a_conversion_that_gives_another_value_says_so_once(build, cxx):
    source = SIDES / "arithmetic.cu"
    report = run(build(source, "-O2", cxx=cxx), "implicit").stderr
    place = f"arithmetic.cu:{line_of(source, 'implicit')}"
    assert re.findall(r"warning: .*/(\S+): -2 does not fit in 'unsigned int'", report) == [place]


HEADER = """
static __device__ int own;
inline __device__ int &shared_count() { static int count; return count; }
template <class T> __device__ T read_own() { return own; }
template <class T> __global__ void fetch(T *out) { *out = read_own<T>(); }
template <class T> __device__ T elsewhere(T);
__host__ __device__ int only_for_the_host();
struct Shape { __device__ virtual int corners() const; };
extern __constant__ int one_for_all;
"""
PART = """
#include "common.h"
__device__ int namesake;
static __global__ void count(int *out) { *out = ++namesake + 10 * ++shared_count(); }
int NAME(int *out, int value)
{
    cudaMemcpyToSymbol(own, &value, sizeof value);
    fetch<<<1, 1>>>(out);
    count<<<1, 1>>>(out + 1);
    cudaDeviceSynchronize();
    return 100 * out[0] + out[1];
}
"""
LIBRARY = """
__constant__ int one_for_all;
template <class T> __device__ T elsewhere(T x) { return x + one_for_all; }
template __device__ int elsewhere(int);
__device__ int Shape::corners() const { return 4; }
__host__ __device__ int never_on_the_device() { return only_for_the_host(); }
__global__ void child(int *out) { *out += 1000; }
"""
MAIN = """
#include <cstdio>
int second(int *, int);
__global__ void child(int *out);
__global__ void use(int *out)
{
    Shape shape, *any = &shape;
    *out = elsewhere(any->corners());
    child<<<1, 1>>>(out);
}
int main()
{
    int *out, twenty = 20;
    cudaMallocManaged(&out, 8);
    cudaMemcpyToSymbol(one_for_all, &twenty, sizeof twenty);
    use<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    printf("%d ", *out);
    printf("%d ", first(out, 1));
    printf("%d\\n", second(out, 2));
}
"""


@pytest.mark.parametrize("shared", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_sources_share_what_has_linkage_and_nothing_else(tmp_path, monkeypatch, cxx, shared):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA4CPU_CXX", cxx)
    Path("common.h").write_text(HEADER)
    Path("main.cu").write_text(PART.replace("NAME", "first") + MAIN)
    Path("part.cu").write_text(PART.replace("NAME", "second") + LIBRARY)
    Path("host.cpp").write_text("int only_for_the_host() { return 0; }")
    library = "./libpart.so" if shared else "libpart.a"
    kind = ["-shared", "-fPIC"] if shared else ["--emit-static-lib"]
    run("cuda4cpu-c++", "-O2", *kind, "part.cu", "host.cpp", "-o", library)
    run("cuda4cpu-c++", "-g", "main.cu", library, "-Wl,--gc-sections")
    assert run("./a.out").stdout == "1024 111 221\n"


TILES = """#include <cstdio>
template <int N> __device__ int tile(int i) { __shared__ char own[N]; return own[i] = i; }
__device__ int first(int);
__device__ int second(int);
__device__ int huge(int);
__global__ void child();
"""


@pytest.mark.parametrize("shared", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_shared_memory_counts_once_for_callees_in_other_sources(tmp_path, monkeypatch, cxx, shared):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA4CPU_CXX", cxx)
    Path("a.cu").write_text(f"""{TILES}
        __device__ int first(int i) {{ return i ? second(i) : tile<16>(i); }}
        __device__ int huge(int i) {{ return tile<49152>(i); }}
        __global__ void child() {{ tile<4096>(0); }}""")
    Path("b.cu").write_text(f"""{TILES}
        __device__ int second(int i) {{ return tile<64>(i) + tile<256>(i) + first(i - 1); }}""")
    Path("main.cu").write_text(f"""{TILES}
        __global__ void fits(int i) {{ tile<64>(first(i)); child<<<1, 1>>>(); }}
        __global__ void too_large(int i) {{ tile<16>(huge(i)); }}
        int main() {{
            cudaFuncAttributes attributes;
            cudaFuncGetAttributes(&attributes, fits);
            printf("%zu", attributes.sharedSizeBytes);
            for (auto kernel : {{fits, too_large}}) {{
                kernel<<<1, 1>>>(1);
                printf(" %s", cudaGetErrorName(cudaGetLastError()));
            }}
        }}""")
    if shared:
        run("cuda4cpu-c++", "-shared", "-fPIC", "a.cu", "b.cu", "-o", "parts.so")
    run("cuda4cpu-c++", "main.cu", *(["./parts.so"] if shared else ["a.cu", "b.cu"]))
    assert run("./a.out").stdout == f"{16 + 64 + 256} cudaSuccess cudaErrorInvalidValue"


def test_gdb_sees_the_devices_variable_and_one_place_for_each_function(build, cxx):
    program = build(
        """__device__ int total = 1;
        int on_host = 5;
        __device__ void add(int x) { total += x; }
        __global__ void k(int x) { add(x); }
        int main() { on_host = 6; k<<<1, 1>>>(41);
            return cudaDeviceSynchronize(); }
        """,
        "-g",
        cxx=cxx,
    )
    lines = (
        "break main",
        "break add",
        "break 6",
        "run",
        "continue",
        "backtrace 2",
        "print on_host",
    )
    commands = (f"-ex={line}" for line in (*lines, "continue", "print total"))
    output = run("cuda4cpu-gdb", "-nx", "-batch", *commands, program).stdout
    assert re.search(r"^Breakpoint 1 at \S+ file \S+, line 5\.$", output, re.M)
    assert re.search(r"^#1 .* in k \(x=41\) at \S+:4$", output, re.M)
    assert re.findall(r"^\$\d = (.*)", output, re.M) == ["6", "42"]


def test_a_pointer_from_the_wrong_side_ends_the_program_with_its_name(build):
    source = """__device__ int twice(int x) { return 2 * x; }
        __global__ void k(int (*f)(int)) { f(1); }
        int main() { k<<<1, 1>>>(twice); }"""
    done = run(build(source), check=False)
    assert done.returncode < 0
    assert "int twice(int) through a pointer or an object that the host has made" in done.stderr


@pytest.mark.slow
def test_coverage_has_each_side(tmp_path):
    (tmp_path / "a.cu").write_text(
        "__global__ void k(int *p)\n{\n    *p = 1 << *p;\n}\n"
        "int main()\n{\n    int *p;\n    cudaMalloc(&p, 4);\n    k<<<1, 3>>>(p);\n}\n"
    )
    run("cuda4cpu-c++", "--coverage", "-c", "a.cu", cwd=tmp_path)
    run("cuda4cpu-c++", "--coverage", "a.o", cwd=tmp_path)
    run("./a.out", cwd=tmp_path)
    listing = run("gcov", "-t", "a.gcda", "a.device.gcda", cwd=tmp_path).stdout
    assert re.search(r" 3\*?: +3: +\*p = 1", listing)
    assert re.search(r" 1\*?: +9: +k<<<", listing)
