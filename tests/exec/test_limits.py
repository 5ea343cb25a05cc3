"""The runtime at its limits, each under a cap on memory and time."""

import os

import pytest

from tools import PROGRAMS, ROOT, run

GB = 1 << 30
slow = pytest.mark.slow


@pytest.fixture
def limits(build):
    def limits(*arguments, address_space=64 * GB, check=True, **environment):
        program = build(PROGRAMS / "exec" / "limits.cu", "-O2", "--allow-host-code")
        command = ["prlimit", f"--as={address_space}", "--cpu=100", "--core=0", program, *arguments]
        return run(*command, check=check, **{"CUDA4CPU_WORKERS": 2} | environment)

    return limits


@pytest.mark.parametrize("linux", [{}, {"OLD_LINUX": 1}])
def test_64_workers_hold_1024_threads_each(limits, linux):
    assert limits("crowd", 64, CUDA4CPU_WORKERS=64, **linux).stderr == ""


@pytest.mark.parametrize(
    "arguments",
    [
        ("launches", 100_000),
        ("allocations", 100_000),
        ("bytes", 6 * GB),
        ("hosts", 8),
        ("fork",),
        pytest.param(("launches", 1_000_000), marks=slow),
        pytest.param(("allocations", 1_000_000), marks=slow),
        pytest.param(("threads", 2**31), marks=slow),
        pytest.param(("threads", 2**32 + 1024), marks=slow),
    ],
    ids=str,
)
def test_a_large_program_runs_between_its_static_launches(limits, arguments):
    done = limits(*arguments)
    assert (done.stdout, done.stderr) == ("destroyed\n", "")


def test_a_kernel_that_used_to_be_quick_gets_every_worker_once_it_is_slow(limits):
    assert limits("quick-then-slow").stderr == ""


def test_an_allocation_past_the_address_space_fails_as_on_a_full_device(limits):
    done = limits("bytes", 6 * GB, address_space=GB)
    assert done.stdout == "cudaErrorMemoryAllocation\ndestroyed\n"


def test_stacks_past_the_address_space_name_the_settings_that_help(limits):
    done = limits("block", address_space=GB // 4, check=False, CUDA4CPU_WORKERS=1)
    assert done.returncode != 0
    assert "lower CUDA4CPU_WORKERS or CUDA4CPU_STACK_SIZE" in done.stderr
    limits("block", address_space=GB // 4, CUDA4CPU_WORKERS=1, CUDA4CPU_STACK_SIZE="64K")


def test_two_libraries_share_one_device(build, tmp_path):
    library = """
        __global__ void NAME_kernel(int *p) { __syncthreads(); atomicAdd(p, STEP); }
        extern "C" int *NAME(int *p) {
            if (!p) cudaMallocManaged(&p, 4), *p = 0;
            NAME_kernel<<<2, 32>>>(p);
            return cudaMemset(p, 0, 0) || cudaDeviceSynchronize() ? nullptr : p;
        }
        extern "C" int NAME_free(int *p) { return cudaFree(p); }
    """
    first, second = (
        build(library.replace("NAME", name), "-shared", "-fPIC", f"-DSTEP={step}")
        for name, step in (("first", 1), ("second", 100))
    )
    host = f"""if True:
        from ctypes import CDLL, POINTER, c_int
        a, b = CDLL({str(first)!r}), CDLL({str(second)!r})
        a.first.restype = b.second.restype = POINTER(c_int)
        total = b.second(a.first(None))
        print(total[0], b.second_free(total), a.first_free(total))
    """
    assert run("python", "-c", host).stdout == f"{64 * 101} 0 1\n"


@pytest.fixture(scope="module")
def count_cpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpus")
    text = (
        '#include "exec/cpus.cpp"\nint main(int, char **v) { return cuda4cpu::usable_cpus(v[1]); }'
    )
    run("g++", f"-I{ROOT / 'runtime'}", "-x", "c++", "-", "-o", folder / "cpus", input=text)
    return lambda root: run(folder / "cpus", root, check=False).returncode


@pytest.mark.parametrize(
    ("groups", "files", "quota"),
    [
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/", {"cpu.max": "50000 100000"}, 1),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/a b/c", {"a b/cpu.max": "100000 100000", "a b/c/cpu.max": "max 100000"}, 1),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, None),
        ("2:cpu,cpuacct:/host/x", {"cpu/cpu.cfs_quota_us": "9", "cpu/cpu.cfs_period_us": "9"}, 1),
        ("2:cpuset:/\nnonsense", {"cpu/cpu.cfs_quota_us": "9", "cpu/cpu.cfs_period_us": "9"}, None),
    ],
)
def test_a_quota_of_time_limits_the_workers(count_cpus, tmp_path, groups, files, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    cpus = len(os.sched_getaffinity(0))
    assert count_cpus(tmp_path) == min(cpus, quota or cpus) % 256
