"""Which loops the driver polls, and which of those it knows to store nothing."""

import re
from collections import defaultdict

import pytest

from tools import run

PRELUDE = """\
__device__ int total;
__device__ int elsewhere(int);
__device__ int twice(int x) { return 2 * x; }
__device__ int peek(volatile int *p) { return *p; }
__device__ int take(int *p) { return atomicAdd(p, 1); }
__device__ void back(int &i) { --i; }
__device__ int exchange(int *p) { return *p; }
struct Flag { volatile int x; __device__ operator int() { return x; } };
template <class T> struct Cell { T *place; __device__ int get() const { return *place; } };
using Shaky = volatile int;
"""
KERNEL = "__global__ void k%d(volatile int *v, int *p, int n, int &r, Flag &flag, int (*f)()) "

LOOPS = {
    # Surely counted.
    "for (int j = 0; j < n; ++j) i += v[j] + take(p);": "",
    "for (int j = n; j > 0; j /= 2) if (p[j]) break;": "",
    "int list[] = {1, 2}; for (int x : list) i += x * *v;": "",
    "while (i < n) { r += take(p); i += blockDim.x * gridDim.x; }": "",
    "do { i = *v; } while (0);": "",
    "if (*v) goto end; ++i; end:;": "",
    # These watch nothing, but nothing proves that they end.
    "while (i < n) i += twice(p[i]);": "tick",
    "while (i < n) { atomicAdd(p, 1); if (*p) continue; i += 32; }": "tick",
    "volatile int x = 1; while (x) i += x;": "tick",
    "int clock = 0, load = 0; while (clock < n) clock += load + exchange(p);": "tick",
    "for (int j = 0; j < n; ++j) if (!*p) --j;": "tick",
    "for (int j = 0; j < n; ++j) if (!*p) back(j);": "tick",
    "for (int j = 0; j < 1; j = *p) ++i;": "tick",
    "while (!Cell<int>{p}.get()) ++i;": "tick",
    "again: ++i; if (!*p) goto again;": "tick",
    # Plain waits.
    "while (!*v) {}": "only_reads",
    "while (true);": "only_reads",
    "while (!*p);": "only_reads",
    "do i = peek(p); while (twice(i) < n);": "only_reads",
    "while (atomicCAS(p, 0, n) != 0) { __nanosleep(i); i <<= 1; }": "only_reads",
    "while (atomicAdd(p, 0) < n) __syncthreads();": "only_reads",
    "while (!flag) ++i;": "only_reads",
    "while (!Cell<Shaky>{p}.get()) ++i;": "only_reads",
    "for (int j = 0; j < n; ++j) if (*v) break;": "only_reads",
    "[&] { int j = 0; while (!*v) ++j; }();": "only_reads",
    "again: ++i; if (!*v) goto again;": "only_reads",
    "if (n) " * 250 + "*v = 1; while (!*v);": "only_reads",
    # These may end by themselves, and so are never taken for a plain wait.
    "while (atomicAdd(p, 1) < n) {}": "stores",
    "while (take(p) < n) {}": "stores",
    "while (atomicCAS(p, *v, *v + 1) < n) {}": "stores",
    "while (elsewhere(i)) {}": "stores",
    'while (!*p) { asm volatile("" ::: "memory"); ++r; }': "stores",
    "while (!f()) ++i;": "stores",
    "while (*v < n) *v = *v + 1;": "stores",
    "while (*v < n) p[0] >>= 1;": "stores",
    "while (*v < total) total--;": "stores",
    "while (*v < r) r -= 1;": "stores",
    "int &alias = *p; while (*v) ++alias;": "stores",
    "__shared__ int s; while (*v < s) s = s - 1;": "stores",
    "while (!*v && clock64() < n) {}": "stores",
}
FIRST_LINE = PRELUDE.count("\n") + 1


@pytest.fixture(scope="module", params=["-O0", pytest.param("--check", marks=pytest.mark.slow)])
def calls(request, tmp_path_factory, cxx):
    """What has been added to each line."""
    folder = tmp_path_factory.mktemp("loops")
    kernels = [f"{KERNEL % n}{{ int i = 0; {body} *p = i; }}\n" for n, body in enumerate(LOOPS)]
    host = "void wait(volatile int *v) { while (!*v) {} v[1] = v[2]; }\n"
    (folder / "a.cu").write_text("".join([PRELUDE, *kernels, host]))
    run("cuda4cpu-c++", request.param, "-c", "--keep", "a.cu", cwd=folder, CUDA4CPU_CXX=cxx)
    text = (folder / "a.cuda4cpu.ii").read_text()
    found = defaultdict(list)
    for tick, kind, line in re.findall(r"(?:(tick)|Loop::(\w+)>)\(\{\w+\(\), (\d+)", text):
        found[int(line)].append(tick or kind)
    return found


@pytest.mark.parametrize("number", range(len(LOOPS)), ids=[body[-50:] for body in LOOPS])
def test_a_loop_gets_what_it_needs(calls, number):
    assert " ".join(calls[FIRST_LINE + number]) == list(LOOPS.values())[number]


def test_host_code_is_left_alone(calls):
    assert not calls[FIRST_LINE + len(LOOPS)]
