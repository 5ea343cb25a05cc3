"""Which loops the rewriter polls, and which of those it knows to store nothing."""

import random
import re

import pytest

from cuda4cpu_driver.syntax.passes import rewrite
from cuda4cpu_driver.syntax.segments import split
from tools import PROGRAMS

PRELUDE = """
__device__ int total;
__device__ int elsewhere(int);
__device__ int twice(int x) { return 2 * x; }
__device__ int peek(volatile int *p) { return *p; }
__device__ int take(int *p) { return atomicAdd(p, 1); }
"""


def rewritten(text):
    return rewrite(split(f'# 1 "a.cu"\n{text}\n'), None, lambda path: b"")[0]


def polls(body):
    kernel = f"__global__ void k(volatile int *v, int *p, int n, int &r) {{ int i = 0; {body} }}"
    return re.findall(r"Loop::(\w+)", rewritten(PRELUDE + kernel))


@pytest.mark.parametrize(
    "body",
    [
        "while (i < n) i += twice(p[i]);",
        "while (i < n) { atomicAdd(p, 1); i += 32; }",
        "for (int j = 0; j < n; ++j) i += v[j] + take(p);",
        "for (int x : list) i += *v;",
        "do { i = *v; } while (0);",
        "volatile int x = 1; while (i < n) i += x;",
        'while (i < n) { asm volatile("" ::: "memory"); ++i; }',
        "int old, was; do { was = old; old = atomicCAS(p, was, was * 2); } while (was != old);",
        "if (*v) goto end; ++i; end:;",
        "int clock = 0, load = 0; while (clock < n) clock += load + exchange(p);",
    ],
)
def test_a_loop_that_waits_for_nobody_is_left_alone(body):
    assert polls(body) == []


@pytest.mark.parametrize(
    "body",
    [
        "while (!*v) {}",
        "while (true);",
        "do i = peek(p); while (twice(i) < n);",
        "while (atomicCAS(p, 0, n) != 0) { __nanosleep(i); i <<= 1; }",
        "while (atomicAdd(p, 0) < n) __syncthreads();",
    ],
)
def test_a_plain_wait_only_reads(body):
    assert polls(body) == ["only_reads"]


@pytest.mark.parametrize(
    "body",
    [
        "while (atomicAdd(p, 1) < n) {}",
        "while (take(p) < n) {}",
        "while (atomicCAS(p, *v, *v + 1) < n) {}",
        "while (elsewhere(i)) {}",
        "while (*v < n) ++*v;",
        "while (*v < n) p[0] >>= 1;",
        "while (*v < total) total--;",
        "while (*v < r) r -= 1;",
        "int &alias = *p; while (*v) ++alias;",
        "__shared__ int s; while (*v < s) s = s - 1;",
        "while (!*v && clock64() < n) {}",
    ],
)
def test_a_loop_that_may_end_by_itself_is_never_taken_for_a_plain_wait(body):
    assert polls(body) == ["stores"]


@pytest.mark.parametrize(
    ("watcher", "condition"),
    [
        ("struct F { volatile int x; __device__ operator int() { return x; } };", "flag"),
        ("__device__ int (*const read)(volatile int *) = peek;", "read(0)"),
        ("void host() { auto read = [] __device__(int *p) { return atomicOr(p, 0); }; }", "flag()"),
    ],
)
def test_a_wait_through_something_without_a_name_is_polled(watcher, condition):
    loops = f"int i = 0; while (!{condition}) ++i; for (int j = 0; j < i; ++j) total += j;"
    kernel = f"template <class T> __global__ void k(T flag) {{ {loops} }}"
    assert rewritten(PRELUDE + kernel).count("poll<") == 0
    assert rewritten(PRELUDE + watcher + kernel).count("poll<") == 1


def test_a_template_is_polled_only_if_it_is_handed_something_to_wait_on():
    text = """
        template <class T> __device__ void inner(T p) { int i = 0; while (!*p) ++i; }
        template <class... T> __device__ void outer(T... p) { inner(p...); }
        __global__ void k(volatile int *v, int *p) { *v = 1; outer(%s); }
    """
    assert [rewritten(text % pointer).count("poll<") for pointer in "pv"] == [0, 1]


def test_host_code_is_left_alone():
    text = "void wait(volatile int *v) { while (!*v) {} v[1] = v[2]; }"
    assert "cuda4cpu" not in rewritten(text)


@pytest.mark.parametrize("name", ["waits.cu", "lockstep.cu"])
def test_broken_code_is_left_to_the_compiler(name):
    generator = random.Random(name)
    original = re.findall(r"\w+|\s+|.", (PROGRAMS / "progress" / name).read_text())
    for _ in range(60):
        words = original.copy()
        for _ in range(25):
            at = generator.randrange(len(words))
            words[at : at + generator.randint(0, 3)] = generator.choices(words, k=1)
        assert rewritten("".join(words[: generator.randrange(1, len(words))]))


def test_deep_nesting_is_no_trouble():
    assert polls("if (n) " * 250 + "*v = 1; while (!*v);") == ["only_reads"]
    assert polls("if (n) *v = 1; else " * 2000 + "while (!*v);") == ["only_reads"]
