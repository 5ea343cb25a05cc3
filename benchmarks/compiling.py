"""Times a build beside nvcc's, where that is installed, and the driver's own share of it."""

import shutil
import subprocess
import tempfile
import time
from pathlib import Path

ROUNDS = 15
KERNEL = """\
__global__ void add{0}(const float *a, const float *b, float *sum, int n)
{{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) sum[i] = a[i] + b[i];
}}

void launch{0}(float *data) {{ add{0}<<<1, 32>>>(data, data, data, 32); }}
"""
MAIN = """\
#include <cstdio>
int main()
{
    float *data;
    cudaMalloc(&data, 128);
    launch0(data);
    std::puts(cudaGetErrorString(cudaDeviceSynchronize()));
}
"""
TIMED_COMPILER = """\
#!/bin/bash
start=${EPOCHREALTIME//[.,]}
g++ "$@" || exit
echo $((${EPOCHREALTIME//[.,]} - start)) >>"${0%/*}/times"
"""


def seconds(*command: object) -> float:
    start = time.monotonic()
    subprocess.run([str(word) for word in command], check=True)
    return time.monotonic() - start


def own_seconds(folder: str, source: Path, *options: object) -> float:
    """A build's time, less that of its steps, which a wrapper around the compiler notes."""
    wrapper, log = Path(folder, "timed-g++"), Path(folder, "times")
    wrapper.write_text(TIMED_COMPILER)
    wrapper.chmod(0o755)
    times = []
    for _ in range(ROUNDS):
        log.write_text("")
        whole = seconds("cuda4cpu-c++", "-ccbin", wrapper, source, *options)
        times.append(whole - sum(map(int, log.read_text().split())) / 1e6)
    return min(times)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "add.cu"), Path(folder, "add")
        source.write_text(KERNEL.format(0) + MAIN)
        compilers = ["cuda4cpu-c++", *filter(shutil.which, ["nvcc"])]
        rounds = [
            [seconds(each, source, "-o", output) for each in compilers] for _ in range(ROUNDS)
        ]
        ours, *theirs = map(min, zip(*rounds, strict=True))
        print("| Work | Result |\n|---|---|")
        against = "".join(f", {ours / nvcc:.2f}x nvcc's {nvcc:.2f}" for nvcc in theirs)
        print(f"| Compiling and linking a vector add | {ours:.2f} s{against} |")

        for kernels in (1, 100, 1000):
            source.write_text("".join(map(KERNEL.format, range(kernels))) + MAIN)
            goal = ["-o", output] if kernels == 1 else ["-fsyntax-only"]
            own = own_seconds(folder, source, *goal)
            lines = source.read_text().count("\n")
            print(f"| The driver's own time, {lines:,} lines | {own * 1e3:,.0f} ms |", flush=True)
