"""The tool `test_kernel`: makes the arrays, runs the harness, and compares what comes back."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..findings import Report
from . import checking, running
from .harness import LINK_OPTION, array_file, harness
from .project import Project
from .results import Refusal, Result, result
from .schemas import KernelTest, Number, Parameter

Array = NDArray[Any]

_SHOWN_DIFFERENCES, _SHOWN_VALUES = 8, 16


def test_kernel(project: Project, request: KernelTest) -> Result:
    arrays = [each for each in request.parameters if each.length]
    generator = np.random.default_rng(request.seed)
    for each in arrays:
        _first_contents(each, generator).tofile(array_file(each, "given"))
    expected = {each.name: _as_array(each, each.expected) for each in arrays if each.expected}

    source = project.folder / f"harness{'.hip' if request.language == 'hip' else '.cu'}"
    source.write_bytes(b'#include "%s"\n' % _includable(project) + harness(request).encode())
    options = ["--check" if request.check else "-O2", LINK_OPTION]
    program = project.build(options, [source, *project.sources[1:]])
    running.use_schedule(request.schedule)
    report = Report()
    if request.check:
        report, ending, streams = checking.run_checked(program, "", timeout=request.timeout_seconds)
    else:
        ending, streams = running.execute([str(program)], "", request.timeout_seconds)

    compared: list[Result] = []
    last_stage = "reference" if request.reference else "computed"
    if ending.status == 0 and all(array_file(each, last_stage).exists() for each in arrays):
        compared = [_compare(request, each, expected.get(each.name)) for each in arrays]
        verdict = _verdict(compared)
        is_right = not any(each.get("differing") for each in compared)
    else:
        in_reference = request.reference and arrays and array_file(arrays[-1], "computed").exists()
        reason = "".join(f": {line}" for line in streams.stderr.splitlines()[-1:])
        verdict = f"the {'reference' if in_reference else 'launch'} {ending}{reason}"
        is_right = False
    return result(
        "; ".join([verdict, *[checking.summarize(report)] * request.check]),
        is_right and report.exit_code == 0,
        arrays=compared,
        **checking.describe(report),
        timed_out=ending.timed_out,
        **streams.texts,
    )


def _includable(project: Project) -> bytes:
    path = bytes(project.sources[0])
    if b'"' in path or b"\n" in path:
        raise Refusal("the kernel's source cannot have a quote or a line break in its path")
    return path


def _as_array(array: Parameter, values: Sequence[Number]) -> Array:
    kind = np.dtype(array.element.stored_as)
    if kind.kind == "f":
        return np.array([float(each) for each in values], kind)
    low, high = (0, 1) if kind.kind == "b" else (np.iinfo(kind).min, np.iinfo(kind).max)
    for each in values:
        if isinstance(each, str) or each != int(each) or not low <= each <= high:
            raise Refusal(f"{array.name} is of type {array.type}, which cannot hold {each}")
    return np.array(values, kind)


def _first_contents(array: Parameter, generator: np.random.Generator) -> Array:
    kind = np.dtype(array.element.stored_as)
    if array.values:
        return _as_array(array, array.values)
    if array.fill == "iota":
        return np.arange(array.length).astype(kind)
    if array.fill != "random":
        return np.full(array.length, array.fill == "ones", kind)
    if kind.kind == "f":
        low, high = array.range or (-1, 1)
        return generator.uniform(low, high, array.length).astype(kind)
    low, high = array.range or (0, 2 if kind.kind == "b" else 100)
    least, most = _as_array(array, [low, high - 1])
    return np.asarray(generator.integers(least, most, array.length, kind, endpoint=True))


def _plain(value: Any) -> Any:
    """For JSON, with no more digits than its type has."""
    if not isinstance(value, np.floating):
        return int(value)
    return float(str(value)) if math.isfinite(value) else str(value)


def _compare(request: KernelTest, array: Parameter, expected: Array | None) -> Result:
    kind = array.element.stored_as
    got = np.fromfile(array_file(array, "computed"), kind)
    outcome: Result = {"name": array.name, "size": array.length}
    if expected is None and request.reference:
        expected = np.fromfile(array_file(array, "reference"), kind)
    if expected is None or not array.compare:
        return outcome | {"first_values": [_plain(each) for each in got[:_SHOWN_VALUES]]}

    rtol, atol = (
        array.element.tolerance if given is None else given
        for given in (request.rtol, request.atol)
    )
    # Long doubles hold every 64-bit integer.
    wide, wanted = got.astype(np.longdouble), expected.astype(np.longdouble)
    differing = np.flatnonzero(~np.isclose(wide, wanted, rtol, atol, equal_nan=True))
    with np.errstate(invalid="ignore"):
        errors = np.abs(wide - wanted)
    errors[(wide == wanted) | np.isnan(wide) & np.isnan(wanted)] = 0
    worst = int(np.argmax(errors))
    outcome |= {"differing": len(differing), "largest_error": _plain(np.float32(errors[worst]))}
    if len(differing):
        outcome["largest_error_at"] = worst
        outcome["first_differences"] = [
            {"index": int(at), "got": _plain(got[at]), "expected": _plain(expected[at])}
            for at in differing[:_SHOWN_DIFFERENCES]
        ]
    if nans := int(np.isnan(wide).sum()):
        outcome["nans"] = nans
    return outcome


def _verdict(arrays: list[Result]) -> str:
    compared = [each for each in arrays if "differing" in each]
    if not compared:
        return "the kernel ran, and nothing was compared: give `expected` or `reference`"
    wrong = [
        "{differing} of {size} elements of {name} differ, by up to {largest_error}".format(**each)
        for each in compared
        if each["differing"]
    ]
    return ", and ".join(wrong) or f"no difference in {', '.join(a['name'] for a in compared)}"
