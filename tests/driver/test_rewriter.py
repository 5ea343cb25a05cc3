"""The passes over the tokens on their own, with no compiler."""

import random
import re

import pytest

from cuda4cpu_driver.diagnostics import Refusal
from cuda4cpu_driver.syntax.passes import device_side, host_side, read_unit
from cuda4cpu_driver.syntax.segments import split
from cuda4cpu_driver.syntax.source import Source
from tools import PROGRAMS

SOURCES = [path.read_text() for path in sorted((PROGRAMS / "driver").glob("*.cu"))]


def preprocessed(text):
    return split(f'# 1 "a.cu"\n{text}\n')


def rewritten(text, side=device_side):
    unit = read_unit(preprocessed(text), lambda path: b"")
    if unit.source.diagnostics:
        return unit.source.render(), unit.source.diagnostics
    return side(unit).render(), []


def places(text):
    """The line and column of each token."""
    source = Source(split(text))
    return {
        (word, line.number, start - line.start)
        for word, line, start in zip(source.words, source.lines, source.starts, strict=False)
    }


def mutated(text, generator):
    words = re.findall(r"\w+|\s+|.", text)
    for _ in range(generator.randint(1, 12)):
        at = generator.randrange(len(words))
        replacement = generator.choices(words, k=generator.randint(0, 2))
        words[at : at + generator.randint(0, 3)] = replacement
    return "".join(words[: generator.choice((len(words), generator.randrange(len(words))))])


@pytest.mark.parametrize("seed", range(20))
def test_text_with_no_cuda_is_unchanged(seed):
    generator = random.Random(seed)
    text = mutated(generator.choice(SOURCES), generator)
    text = re.sub(r"__\w+|<(?=\s*<)|pragma|constexpr", "x", text)
    assert rewritten(text, host_side) == (f'# 1 "a.cu"\n{text}\n', [])


@pytest.mark.parametrize("name", ["kernels.cu", "memory.cu", "cxx20.cu"])
def test_no_name_or_number_moves(name):
    lines = (PROGRAMS / "driver" / name).read_text().split("\n")
    text = "\n".join(line for line in lines if not re.search("asm|extern|launch_bounds", line))
    moved = places(f'# 1 "a.cu"\n{text}\n') - places(rewritten(text)[0])
    assert {word for word, _, _ in moved if word.isalnum()} <= {"static"}


@pytest.mark.parametrize("seed", range(40))
def test_broken_code_raises_nothing_and_keeps_its_last_line(seed):
    generator = random.Random(seed)
    text = generator.choice(SOURCES).replace('R"', '"').replace("\n# 1", "\n")
    broken = mutated(text, generator).replace("/*", "") + "\nlast"
    header = '# 1 "cuda4cpu/ptx.h"\nint support;\n# 1 "a.cu"\n'
    for side in (host_side, device_side):
        output, _ = rewritten(header + broken, side)
        assert ("last", broken.count("\n") + 1, 0) in places(output)


@pytest.mark.parametrize(
    ("code", "column", "message"),
    [
        ("void f() { k<<<1, 1>>(); }", 13, "expected '>>>'"),
        ("void f() { k<<<1, 1>>>; }", 13, "expected the kernel's arguments"),
        ("void f() { k<<<1,>>>(); }", 13, "<<<grid, block"),
        ("void f() { k<<<1,>>>(); }", 13, "<<<grid, block"),
        ("void f() { <<<1, 1>>>(); }", 12, "expected a kernel"),
        ("__global__ int f() {}", 16, "must return void"),
        ("struct S { __global__ void f() {} };", 28, "non-static member"),
        ("__global__ void f() { __shared__ int x = 0; }", 38, "cannot be initialized"),
        ("struct S { __shared__ int x; };", 12, "member cannot be __shared__"),
        ("__global__ void __cluster_dims__(2) f() {}", 17, "clusters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_errors_name_their_place(code, column, message):
    _, (error,) = rewritten(f"\n{code}")
    assert str(error).startswith(f"a.cu:2:{column}: error: ")
    assert message in error.message


def test_namespaces_nest_up_to_a_limit():
    with pytest.raises(Refusal, match=r"a.cu:1:\d+: error: .* nested more than 200"):
        rewritten("namespace n {" * 300 + "}" * 300)


def test_barriers_of_one_line_are_numbered():
    code = "if (x) __syncthreads(); else __syncthreads_or(x); __syncthreads();\n__syncthreads();"
    output, _ = rewritten(f"__device__ void f() {{ {code} }}")
    sites = re.findall(r"(,?) ?\{__builtin_FILE\(\), __builtin_LINE\(\), (\d)\}", output)
    assert sites == [(",", "1"), ("", "2")]
