"""Times cuda4cpu-symbolize on one report and on long logs."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

# The standard headers are what make a program's DWARF long.
SOURCE = """
#include <algorithm>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

__device__ float load(const float *data, int i) { return data[i]; }

__global__ void smooth(const float *in, float *out)
{
    __shared__ float tile[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[threadIdx.x] = load(in, i) + load(in, i + 1);
    __syncthreads();
    out[i] = tile[255 - threadIdx.x];
}

int main()
{
    std::vector<float> host(1024);
    std::iota(host.begin(), host.end(), 0.0f);
    float *in, *out;
    cudaMalloc(&in, 4096);
    cudaMalloc(&out, 4096);
    cudaMemcpy(in, host.data(), 4096, cudaMemcpyHostToDevice);
    smooth<<<4, 256>>>(in, out);
    cudaMemcpy(host.data(), out, 4096, cudaMemcpyDeviceToHost);
    std::sort(host.begin(), host.end());
    std::cout << "largest: " + std::to_string(host.back()) << std::endl;
}
"""
MEGABYTE = 1_000_000
OUTPUT = b"2026-03-01T10:15:00.1234567Z step 1234: residual 0.0012, 17.5 ms, still converging\n"
PROGRESS = b"\r 42%|=========>          | 420/1000"


def measure(log: Path, engine: str, expected: bytes) -> tuple[float, float]:
    """CPU seconds and peak megabytes. A shared machine adds little to either."""
    with tempfile.TemporaryFile() as output:
        command = ["cuda4cpu-symbolize", "--engine", engine, str(log)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=output).pid, 0)
        output.seek(max(0, output.tell() - 4096))
        assert status == 0 and expected in output.read(), f"{log} gave a wrong result"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / MEGABYTE


def raw_report(folder: Path, compiler: str, level: str) -> Path:
    source, log = folder / "smooth.cu", folder / "asan.log"
    source.write_text(SOURCE)
    build = ["cuda4cpu-c++", "-g", level, "-fsanitize=address", source, "-o", folder / "smooth"]
    subprocess.run(list(map(str, build)), env=os.environ | {"CUDA4CPU_CXX": compiler}, check=True)
    with log.open("wb") as file:
        subprocess.run(folder / "smooth", env={"ASAN_OPTIONS": "symbolize=0"}, stderr=file)
    return log


def one_report(folder: Path) -> None:
    clangs = [*(f"clang++-{version}" for version in range(30, 15, -1)), "clang++"]
    print("One report, CPU seconds   pyelftools  llvm-symbolizer")
    for compiler in [*list(filter(shutil.which, clangs))[:1], "g++"]:
        for level in ("-O0", "-O2"):
            log = raw_report(folder, compiler, level)
            ours, llvm = (
                min(measure(log, engine, b"smooth.cu:8 ")[0] for _ in range(3))
                for engine in ("pyelftools", "llvm")
            )
            print(f"  {compiler + ' ' + level:22}  {ours:10.2f}  {llvm:15.2f}")


def long_logs(folder: Path) -> None:
    report = (folder / "asan.log").read_bytes()
    print("Long logs                 CPU seconds  peak MB")
    units = {
        "a report per MB": OUTPUT * 12_000 + report,
        "progress bars": PROGRESS * 28_000 + b"\n" + report,
        "only reports": report,
    }
    for label, unit in units.items():
        results = []
        for megabytes in (10, 100):
            repeats = round(megabytes * MEGABYTE / len(unit))
            with (log := folder / "long.log").open("wb") as file:
                file.writelines([unit] * repeats)
            results.append(measure(log, "pyelftools", b"seen %d times" % repeats))
            print(f"  {label:16}{megabytes:4} MB  {results[-1][0]:10.1f}  {results[-1][1]:7.0f}")
        time, memory = (large / small for small, large in zip(*results, strict=True))
        print(f"  10 times the log takes {time:.1f} times the time, {memory:.2f} times the memory")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        one_report(Path(scratch))
        long_logs(Path(scratch))
