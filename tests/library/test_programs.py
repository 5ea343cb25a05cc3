"""The library in whole programs, and its headers in host code."""

import pytest

from library.evaluator import STRICT
from tools import PROGRAMS, ROOT, needs_nvcc, run

INCLUDE = f"-I{ROOT / 'include'}"
WARNINGS = ("-Wall", "-Wextra", "-Werror")


@pytest.mark.parametrize("name", ["atomics", "idioms", "own_definitions"])
def test_program_passes_its_checks(build, cxx, name):
    run(build(PROGRAMS / f"library/{name}.cu", *STRICT, cxx=cxx), CUDA4CPU_WORKERS=4)


@needs_nvcc
@pytest.mark.slow
@pytest.mark.parametrize("name", ["atomics", "idioms", "optimized"])
def test_program_is_valid_cuda(tmp_path, name):
    source = PROGRAMS / f"library/{name}.cu"
    run("nvcc", "-arch=sm_90", "-ptx", f"-I{PROGRAMS}", source, "-o", tmp_path / "out.ptx")


def vector_layouts():
    """(type, size, alignment), as the programming guide's table gives them."""
    for family, size in {"char": 1, "short": 2, "int": 4, "long": 8, "longlong": 8}.items():
        for name in (family, f"u{family}", *{"int": ["float"], "long": ["double"]}.get(family, [])):
            for count, alignment in {1: size, 2: 2 * size, 3: size, 4: min(4 * size, 16)}.items():
                yield f"{name}{count}", count * size, alignment
            if size == 8:
                yield from [(f"{name}4_16a", 32, 16), (f"{name}4_32a", 32, 32)]


@pytest.mark.parametrize("language", ["c", "c++"])
def test_vector_types_have_cudas_layout(cxx, language):
    lines = [f"#include <{name}.h>" for name in ("assert", "cuComplex", "vector_functions")]
    for name, size, alignment in vector_layouts():
        lines.append(f'static_assert(sizeof({name}) == {size}, "");')
        lines.append(f'static_assert(__alignof__({name}) == {alignment}, "");')
    run(cxx, INCLUDE, *WARNINGS, "-fsyntax-only", "-x", language, "-", input="\n".join(lines))


def test_small_floats_need_no_driver_and_no_library(cxx, tmp_path):
    source = """
        #include <cuda_fp8.h>
        int main() { return int(half(__nv_fp8_e4m3(21.0f)) + hsqrt(half(9))); }
    """
    run(cxx, "-std=c++17", INCLUDE, *WARNINGS, "-x", "c++", "-", "-o", tmp_path / "a", input=source)
    assert run(tmp_path / "a", check=False).returncode == 20 + 3


@pytest.mark.slow
@pytest.mark.parametrize("standard", ["c++17", "c++20", "c++2b"])
def test_headers_give_no_warnings(cxx, standard):
    source = "#include <cuda4cpu/library.h>\n#include <cuda_fp8.h>\n#include <cuComplex.h>\n"
    run(
        cxx, f"-std={standard}", INCLUDE, *WARNINGS, "-fsyntax-only", "-x", "c++", "-", input=source
    )


def test_library_coexists_with_c23_math(cxx):
    """From 2.41 on, glibc declares some of CUDA's functions itself."""
    source = """
        extern "C" double sinpi(double) noexcept, rsqrt(double) noexcept;
        extern "C" float sinpif(float) noexcept, rsqrtf(float) noexcept;
        #include <cuda4cpu/library.h>
        static_assert(sizeof(rsqrt(1.0f) + rsqrtf(1) + sinpi(1.0f)) == sizeof(float));
        static_assert(sizeof(sinpi(1.0)) == sizeof(double));
    """
    run(cxx, "-std=c++17", INCLUDE, *WARNINGS, "-fsyntax-only", "-x", "c++", "-", input=source)
