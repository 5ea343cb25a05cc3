"""Evaluates CUDA expressions over numpy arrays.

An expression names the type of each argument in braces: `__fadd_rz({float}, {float})`.
"""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from tools import PROGRAMS, run

# Undefined behaviour in the library ends the program, and so fails the test.
STRICT = ("-O1", "-fsanitize=undefined,float-cast-overflow", "-fno-sanitize-recover=all")


def nvidia_include():
    plan = run("nvcc", "--dryrun", "-E", "-x", "cu", "/dev/null").stderr
    return Path(re.search(r'INCLUDES="-I([^"]+)"', plan)[1])


def statement(expression):
    place = itertools.count()
    call = re.sub(
        r"\{([\w ]+)\}", lambda m: f"from_word<{m[1]}>(arguments[{next(place)}])", expression
    )
    return f"return to_word({call});"


def source(expressions):
    """A program for these expressions; each is a function of its own, which compiles faster."""
    numbered = list(enumerate(expressions))
    functions = [
        f"__device__ Word f{n}(const Word *arguments) {{ {statement(e)} }}" for n, e in numbered
    ]
    names = ", ".join(f"f{n}" for n, _ in numbered)
    return "\n".join(
        [
            "#include <library/evaluate.h>",
            *functions,
            f"__device__ Word (*functions[])(const Word *) = {{{names}}};",
            "__device__ Word evaluate(int n, const Word *words) { return functions[n](words); }\n",
        ]
    )


class Evaluator:
    def __init__(self, expressions, program):
        self.expressions = list(expressions)
        self.program = program

    @classmethod
    def in_kernel(cls, expressions, build, cxx):
        return cls(expressions, build(source(expressions), *STRICT, cxx=cxx))

    @classmethod
    def on_host(cls, expressions, include, folder):
        """With plain g++ and the headers in `include`, and no library."""
        text, program = folder / "host.cpp", folder / "host"
        text.write_text(source(expressions))
        run("g++", "-std=c++17", f"-I{include}", f"-I{PROGRAMS}", text, "-o", program)
        return cls(expressions, program)

    def __call__(self, expression, result_type, *arguments):
        rows = np.zeros((len(arguments[0]), 4), np.uint64)
        for place, values in enumerate(arguments):
            rows[:, place] = bits(values)
        given, got = self.program.with_suffix(".in"), self.program.with_suffix(".out")
        rows.tofile(given)
        run(self.program, self.expressions.index(expression), given, got)
        words = np.fromfile(got, np.uint64)
        narrow = words.astype(f"u{np.dtype(result_type).itemsize}")
        assert (narrow == words).all(), f"{expression} has a wider type than {result_type}"
        return narrow.view(result_type)

    def check(self, expression, expected, *arguments):
        """Compares bit for bit, except that in a float array any NaN matches any other."""
        got = self(expression, expected.dtype, *arguments)
        wrong = bits(got) != bits(expected)
        if expected.dtype.kind == "f":
            wrong &= ~(np.isnan(got) & np.isnan(expected))
        if wrong.any():
            i = np.flatnonzero(wrong)[0]
            given = [values[i] for values in arguments]
            pytest.fail(
                f"{expression} of {given} is {got[i]!r}, not {expected[i]!r};"
                f" {wrong.sum()} of {len(wrong)} are wrong"
            )


def bits(values):
    return values.view(f"u{values.dtype.itemsize}")


def combinations(*columns):
    """Every combination of the columns' values, as columns again."""
    return [grid.ravel() for grid in np.meshgrid(*columns)]


INTEGERS = {
    "short": ("short", np.int16),
    "ushort": ("unsigned short", np.uint16),
    "int": ("int", np.int32),
    "uint": ("unsigned", np.uint32),
    "ll": ("long long", np.int64),
    "ull": ("unsigned long long", np.uint64),
}


def telling_integers(dtype):
    """Sums of few powers of two, which meet every tie and limit, and random ones of each length."""
    width = np.iinfo(dtype).bits
    random = np.random.default_rng(width)
    values = [
        (1 << high) + (odd << max(high - precision, 0)) + offset
        for high in range(width)
        for precision in (8, 11, 24, 53)
        for odd in (0, 1, 3)
        for offset in (-1, 0, 1)
    ]
    values += [int(random.integers(1 << n, dtype=np.uint64)) for n in range(width + 1)]
    words = {sign * value % (1 << width) for value in values for sign in (1, -1)}
    return np.array(sorted(words), f"u{width // 8}").view(dtype)


def saturated(values, mode, dtype, wide_source=False):
    """PTX's cvt from floats to integers."""
    limits = np.iinfo(dtype)
    rounded = {"rn": np.rint, "rz": np.trunc, "ru": np.ceil, "rd": np.floor}[mode]
    for_nan = 1 << (limits.bits - 1) if wide_source or limits.bits == 64 else 0
    whole = rounded(values.astype(np.float64)).tolist()
    results = [for_nan if x != x else int(min(max(x, limits.min), limits.max)) for x in whole]
    return np.array([x % (1 << limits.bits) for x in results], f"u{limits.bits // 8}").view(dtype)
