"""Times kernels beside OpenMP loops and PoCL, and then the scheduler alone."""

import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from workloads import MILLION, Cost, build, measure, units

# A shared machine is slow for seconds at a time, so rivals take turns and the best round counts.
PASSES, ROUNDS = 8, 2
TILED = ("reduction", "matmul", "stencil")
KERNELS = [
    ("Vector add, 16M", "add", 16 * MILLION),
    ("Grid-stride copy, 16M, 128 blocks", "copy", 16 * MILLION),
    ("Shared tree reduction, 4M", "reduction", 4 * MILLION),
    ("Tiled matmul 512, per multiply-add", "matmul", 512),
    ("Tiled stencil 2048", "stencil", 2048),
    ("Shuffle reduction, 4M", "shuffle", 4 * MILLION),
]


def least(costs: list[Cost]) -> Cost:
    return Cost(*map(min, zip(*costs, strict=True)))


def compare_with_peers(program: Path, opencl: Path) -> None:
    ours, pocl = defaultdict(list), defaultdict(list)
    for _ in range(PASSES):
        for _, name, size in KERNELS:
            ours[name].append(measure(program, name, size, ROUNDS))
            if name != "shuffle":  # OpenCL 1.2 has none
                pocl[name].append(measure(opencl, name, size, ROUNDS))

    print("| Kernel, ns per element on one core | Ours | OpenMP | Ratio | PoCL | Ratio |")
    print("|---|--:|--:|--:|--:|--:|")
    over_pocl = {}
    for title, name, size in KERNELS:
        cost, scale = least(ours[name]), 1e9 / units(name, size)
        own, plain, theirs = cost.seconds * scale, cost.plain_seconds * scale, "|"
        if name in pocl:
            peer = least(pocl[name]).seconds * scale
            over_pocl[name] = own / peer
            theirs = f"{peer:.2f} | {own / peer:.2f}x"
        print(f"| {title} | {own:.2f} | {plain:.2f} | {own / plain:.2f}x | {theirs} |")
    mean = statistics.geometric_mean(over_pocl[name] for name in TILED)
    print(f"\nThe three tiled kernels take {mean:.1f}x PoCL's time, as a geometric mean.\n")


def compare_worker_counts(program: Path, name: str, size: int) -> None:
    passes = [
        [measure(program, name, size, ROUNDS, cores=cores).seconds for cores in (1, 2)]
        for _ in range(PASSES)
    ]
    one, two = map(min, zip(*passes, strict=True))
    print(f"| Two workers against one, `{name}` | {one / two:.2f}x |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        program = build(folder, "kernels.cu", "-O2", "-fopenmp")
        compare_with_peers(program, build(folder, "opencl.cpp", "-O2", "-fopenmp", "-lOpenCL"))
        print("| Work | Result |\n|---|---|")
        compare_worker_counts(program, "iterate", 1 << 16)
        compare_worker_counts(program, "matmul", 512)
        subprocess.run([build(folder, "overheads.cu", "-O2")], check=True)
