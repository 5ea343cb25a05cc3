"""The room around variables, in the builds where it is hard to make."""

import pytest

from reports import VALGRIND, log_of
from tools import run

HEADER = "inline __device__ int either[4] = {1, 2, 3, 4};\n"
DEVICE = """
#include "both.h"
__device__ int own[4] = {5, 6, 7, 8};
__attribute__((section("mine"))) __device__ int placed[4] = {9}, neighbour[4] = {10};
__global__ void sum(int *out, int at)
{
    __shared__ int größe[4];
    größe[at % 4] = own[at] + either[3] + placed[0] + neighbour[0];
    *out = größe[at % 4];
}
int run(int at)
{
    int *out;
    cudaMallocManaged(&out, sizeof(int));
    sum<<<1, 1>>>(out, at);
    cudaDeviceSynchronize();
    return *out;
}
"""
# Its copy of `either` wins the link, and has neighbours on both sides.
HOST = """
#include <cuda_runtime.h>
inline volatile int before[4] = {1};
#include "both.h"
inline volatile int after[4] = {1};
int run(int at);
int main(int argc, char **)
{
    return run(2 + argc) + before[3] + either[0] + after[0] != 8 + 4 + 9 + 10 + 2;
}
"""


@pytest.mark.parametrize("option", ["-O1", pytest.param("-flto", marks=pytest.mark.slow)])
def test_a_variable_without_room_raises_no_false_alarm(tmp_path, option):
    for name, text in {"both.h": HEADER, "device.cu": DEVICE, "host.cpp": HOST}.items():
        (tmp_path / name).write_text(text)
    run("cuda4cpu-c++", "-g", option, "-c", "device.cu", cwd=tmp_path)
    run("cuda4cpu-c++", option, "host.cpp", "device.o", "-o", "program", cwd=tmp_path)
    assert run(*VALGRIND, tmp_path / "program").stderr == ""
    overrun = log_of(*VALGRIND, tmp_path / "program", "one too far")
    assert "red zone after own (16 bytes" in overrun
