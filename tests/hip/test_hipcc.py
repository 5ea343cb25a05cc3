"""The cuda4cpu-hipcc command."""

import pytest

from cuda4cpu_driver.commands.hipcc import parse
from cuda4cpu_driver.diagnostics import DriverError
from cuda4cpu_driver.job import Input
from tools import run

FOR_AMD = """--offload-arch=gfx90a:xnack- --offload-arch gfx1100 --amdgpu-target=gfx906 -fgpu-rdc
    -fno-gpu-rdc --hip-link -munsafe-fp-atomics -mllvm -amdgpu-early-inline-all=true -mcumode
    --rocm-path=/opt/rocm -Xarch_device -O3 -D__HIP_PLATFORM_AMD__=1 -D __HIP_PLATFORM_HCC__
    -lamdhip64 /opt/rocm/lib/libamdhip64.so.6 -Rpass-analysis=kernel-resource-usage""".split()

LIBRARY = """
#include <hip/hip_runtime.h>
__global__ void square(int *x) { *x *= *x; }
void start_square(int *x) { hipLaunchKernelGGL(square, 1, 1, 0, 0, x); }
"""
MAIN = """
#include <hip/hip_runtime.h>
void start_square(int *x);
int main()
{
    int *x;
    if (hipMallocManaged(&x, sizeof *x)) return 1;
    *x = 6;
    start_square(x);
    return hipDeviceSynchronize() || printf("%d", *x) < 0;
}
"""


def test_options_for_amd_gpus_are_dropped_and_the_rest_is_kept():
    others = ["-O2", "-DN=4", "-I", "-fgpu-folder", "-Xclang", "-ast-dump", "a.cpp", "-lm"]
    assert vars(parse(FOR_AMD + others)) == vars(parse(others))
    assert parse(others).preprocessor == ["-DN=4", "-I", "-fgpu-folder"]
    assert parse(others).common == ["-O2", "-Xclang", "-ast-dump"]


def test_options_for_the_host_are_passed_on():
    job = parse(["-Xarch_host", "-O1", "-Xcompiler", "-fPIC,-Wall", "-Xcompiler=-Wl,-z,now"])
    assert (job.common, job.linker) == (["-O1", "-fPIC", "-Wall"], ["-Wl,-z,now"])


def test_cxx_sources_are_hip_unless_told_otherwise():
    job = parse(["a.cpp", "b.hip", "c.cu", "d.c", "e.o", "-x", "c++", "f.cpp", "-xhip", "g.txt"])
    assert [item.language for item in job.inputs] == "hip hip hip none none c++ hip".split()


def test_a_response_file_is_read_like_the_command_line(tmp_path):
    (tmp_path / "options").write_bytes(b'--offload-arch=gfx942\r\n"my file.cc"\r\n')
    assert parse([f"@{tmp_path / 'options'}"]).linker == [Input("my file.cc", "hip")]


@pytest.mark.parametrize("option", ["--genco", "--cuda-device-only", "-mllvm"])
def test_what_cannot_be_done_is_refused_by_name(option):
    with pytest.raises(DriverError, match=option):
        parse(["a.hip", option])


def test_a_static_library_links_into_a_program(tmp_path):
    (tmp_path / "library.hip").write_text(LIBRARY)
    (tmp_path / "main.cpp").write_text(MAIN)
    library = ["--emit-static-lib", "-fPIC", "library.hip", "-o", "libsquare.a"]
    run("cuda4cpu-hipcc", *FOR_AMD, *library, cwd=tmp_path)
    assert run("ar", "t", tmp_path / "libsquare.a").stdout == "library.o\n"
    run("cuda4cpu-c++", "main.cpp", "-L.", "-lsquare", "-lamdhip64", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "36"
    rocm = run("cuda4cpu-hipcc", "--print-toolkit").stdout.strip()
    libraries = ["-L.", "-lsquare", f"-L{rocm}/lib", "-lamdhip64"]
    run("g++", f"-I{rocm}/include", "main.cpp", *libraries, "-o", "plain", cwd=tmp_path)
    assert run(tmp_path / "plain").stdout == "36"


def test_an_archive_of_device_code_may_come_first(tmp_path):
    (tmp_path / "twice.hip").write_text("__device__ int twice(int x) { return 2 * x; }")
    (tmp_path / "main.hip").write_text(
        "#include <stdio.h>\n__device__ int twice(int);\n"
        '__global__ void k() { printf("%d", twice(4)); }\nint main() { k<<<1, 1>>>(); }'
    )
    run("cuda4cpu-hipcc", "-fgpu-rdc", "-lib", "twice.hip", "-o", "twice.a", cwd=tmp_path)
    run("cuda4cpu-hipcc", "-fgpu-rdc", "twice.a", "main.hip", cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout == "8"


def test_a_launch_in_a_host_source_says_what_to_do(tmp_path):
    (tmp_path / "library.cpp").write_text(LIBRARY)
    done = run("cuda4cpu-c++", "-fsyntax-only", "library.cpp", cwd=tmp_path, check=False)
    assert "library.cpp:4" in done.stderr
    assert "use cuda4cpu-hipcc, or give -x hip" in done.stderr


def test_the_headers_of_an_installed_rocm_are_never_used(tmp_path):
    for header in ("hip/hip_runtime.h", "hipblas/hipblas.h"):
        path = tmp_path / "rocm" / header
        path.parent.mkdir(parents=True)
        path.write_text("// Copyright (c) Advanced Micro Devices, Inc.\n#define THEIRS\n")
    (tmp_path / "a.hip").write_text("#include <hip/hip_runtime.h>\n#include <hipblas/hipblas.h>\n")
    done = run("cuda4cpu-hipcc", "-Irocm", "-c", "a.hip", cwd=tmp_path, check=False)
    assert done.stderr.startswith("a.hip:2:1: error: 'hipblas/hipblas.h' is not supported")
