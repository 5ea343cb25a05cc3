import re
import signal

import pytest

from tools import PROGRAMS, ROOT, line_of, run

API = PROGRAMS / "api"
SANITIZE = ("-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@pytest.mark.parametrize("name", ["memory", "streams", "launches"])
def test_calls_behave_as_on_a_gpu(build, cxx, name):
    run(build(API / f"{name}.cu", "-Wall", "-Wextra", "-Werror", cxx=cxx))


@pytest.mark.parametrize("name", ["launches", pytest.param("memory", marks=pytest.mark.slow)])
def test_the_api_is_clean_under_the_sanitizers(build, cxx, name):
    run(build(API / f"{name}.cu", *SANITIZE, cxx=cxx))


@pytest.mark.parametrize(
    ("flags", "limits"),
    [
        (("-arch=sm_75",), "7.5 1024 64"),
        pytest.param((), "8.0 2048 163", marks=pytest.mark.slow),
        pytest.param(("-arch=sm_90",), "9.0 2048 227", marks=pytest.mark.slow),
    ],
)
def test_an_older_program_sees_the_chosen_device(build, flags, limits):
    assert run(build(API / "older_api.cu", *flags)).stdout.strip() == limits


@pytest.fixture(scope="module")
def misuse(build):
    return build(API / "misuse.cu", *SANITIZE)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("call", r"function void add\(int ?\*, int\) was called without <<<"),
        ("launch", rf"misuse\.cu:{line_of(API / 'misuse.cu', 'launch')}: .* not a __global__"),
        ("free", "a kernel freed a pointer that no malloc in a kernel returned"),
    ],
)
def test_a_mistake_with_no_error_code_is_fatal(misuse, mistake, message):
    done = run(misuse, mistake, check=False)
    assert done.returncode == -signal.SIGABRT
    assert re.search(message, done.stderr)


@pytest.mark.parametrize(
    ("mistake", "report"), [("overrun", "heap-buffer-overflow"), ("stale", "heap-use-after-free")]
)
def test_asan_sees_the_exact_life_and_size_of_device_memory(misuse, mistake, report):
    assert report in run(misuse, mistake, check=False).stderr


def test_a_debugger_stops_at_each_failed_call_once(misuse):
    trace = r'dprintf cuda4cpu_on_api_error,"failed: %s %s\n",function,error'
    done = run("gdb", "-nx", "-batch", "-ex", trace, "-ex", "run none", misuse)
    assert re.findall("failed: (.*)", done.stdout) == ["cudaFree cudaErrorInvalidValue"]


def test_the_records_list_live_allocations_from_the_users_call(build):
    source = API / "records.cu"
    program = build(source, "-g", "-no-pie")
    rows = [line.split() for line in run(program).stdout.splitlines()]
    stacks = {(name, int(kind), int(size)): stack for name, kind, size, *stack in rows}

    def lines(record, depth):
        calls = [hex(int(address, 16) - 1) for address in stacks[record][:depth]]
        # With -i, the last line for an address is the frame that is not inlined.
        places = [run("addr2line", "-i", "-e", program, call).stdout for call in calls]
        return [int(re.findall(r":(\d+)", place)[-1]) for place in places]

    device, registered = ("cudaMalloc", 0, 2), ("cudaHostRegister", 3, 7)
    assert set(stacks) == {device, registered, ("cudaMallocManaged", 1, 9), ("weights", 5, 10)}
    assert lines(device, 2) == [line_of(source, "malloc"), line_of(source, "make")]
    assert lines(registered, 1) == [line_of(source, "register")]


@pytest.mark.parametrize("flags", [(), ("-DCUDA_API_PER_THREAD_DEFAULT_STREAM",)])
def test_a_c_program_links_every_declared_function(tmp_path, flags):
    header = run("cuda4cpu-c++", "-E", "-x", "c", ROOT / "include" / "cuda_runtime_api.h").stdout
    names = re.findall(r"^cudaError_t (cuda\w+)\(", header, re.MULTILINE)
    assert len(names) > 100
    source = tmp_path / "all.c"
    source.write_text(f"""
        #include <cuda_runtime.h>
        typedef void (*Function)(void);
        Function all[] = {{{", ".join(f"(Function){name}" for name in names)}}};
        int main(void) {{ void *memory; return cudaMalloc(&memory, 4) || cudaFree(memory); }}
    """)
    strict = ("-Wall", "-Wextra", "-Werror")
    run("cuda4cpu-c++", "-x", "c", *strict, *flags, source, "-o", tmp_path / "all")
    run(tmp_path / "all")


@pytest.mark.parametrize("standard", ["c++11", "c++2b"])
def test_host_sources_can_include_the_headers(cxx, standard):
    flags = (f"-std={standard}", "-Wall", "-Wextra", "-Werror", "-fsyntax-only")
    source = """
        #include <cuda_runtime.h>
        int use(float **p, int *n) {
            return cudaMalloc(p, 4) + cudaOccupancyMaxPotentialBlockSize(n, n, use);
        }"""
    run(cxx, *flags, f"-I{ROOT / 'include'}", "-x", "c++", "-", input=source)
