// The program that the debugger tests drive. Usage: kernels SCENE [BLOCKS] [THREADS]
#include "expect.h"
#include <cassert>
#include <cuda_fp16.h>
#include <string>

__device__ int calls;
__shared__ int file_scope[4];

__global__ void mirror(const int *in, int *out)
{
    __shared__ int tile[1024];
    int t = threadIdx.x; // mark: first
    int i = blockIdx.x * blockDim.x + t;
    tile[t] = in[i] * 10;                 // mark: store
    __syncthreads();                      // mark: barrier
    int other = tile[blockDim.x - 1 - t]; // mark: load
    out[i] = other + 1;                   // mark: result
} // mark: end

__global__ void scale(int *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int moved = i;
    moved += 1;
    if (i < n) data[i] *= moved; // mark: scale
}

__device__ int warp_sum(int value)
{
    for (int step = 16; step > 0; step /= 2) {
        int theirs = __shfl_down_sync(0xffffffff, value, step); // mark: shuffle
        value += theirs;                                        // mark: add
    }
    return value;
}

template <int Offset> __global__ void total(int *out)
{
    extern __shared__ int partial[];
    int rank = threadIdx.y * blockDim.x + threadIdx.x;
    int sum = warp_sum(rank + Offset);            // mark: call
    if (rank % 32 == 0) partial[rank / 32] = sum; // mark: summed
    file_scope[0] = max(sum, 1);                  // mark: library
    __syncthreads();                              // mark: first barrier
    if (rank == 0) out[blockIdx.x] = partial[0] + partial[1];
    __syncthreads(); // mark: second barrier
}

__global__ void split(int *out)
{
    if (threadIdx.x < 48) {
        __syncthreads(); // mark: low half
        out[threadIdx.x] = 1;
    } else {
        __syncthreads(); // mark: high half
    }
}

__global__ void stuck(int *out)
{
    int value = threadIdx.x;
    if (threadIdx.x < 16) value = __shfl_xor_sync(0xffffffff, value, 1); // mark: stuck
    __syncthreads();                                                     // mark: blocked
    out[threadIdx.x] = value;
}

__global__ void gather(const int *index, int n)
{
    int wanted = index[threadIdx.x];
    assert(wanted < n); // mark: assert
}

__global__ void types(float4 *out)
{
    float4 quad = make_float4(1, 2.5f, 3, 4);
    char2 small = make_char2(-1, 65);
    __half half = __float2half(0.25f);
    __half2 pair = __floats2half2_rn(1.5f, -2);
    cudaError_t error = cudaErrorInvalidValue;
    quad.x += small.x + __half2float(half) + __low2float(pair) + int(error);
    *out = quad; // mark: types
}

__global__ void endless(int *out)
{
    while (threadIdx.x == 5) {
        calls += 1; // mark: endless
    }
    __syncthreads();
    *out = 1;
}

__global__ void pauses(int *out)
{
    int twice = 2 * threadIdx.x;
    if (blockIdx.x == 1 && threadIdx.x == 5) __brkpt(); // mark: brkpt
    out[threadIdx.x] = twice;                           // mark: after brkpt
}

int main(int argc, char **argv)
{
    std::string scene = argc > 1 ? argv[1] : "mirror";
    int blocks = argc > 2 ? std::atoi(argv[2]) : 8;
    int threads = argc > 3 ? std::atoi(argv[3]) : 64;
    Buffer<int> in(blocks * threads, 0, 1); // mark: allocate
    Buffer<int> out(blocks * threads);
    dim3 blockDim(threads);
    if (scene == "mirror") {
        mirror<<<blocks, blockDim>>>(in.data, out.data); // mark: launch
    } else if (scene == "scale") {
        scale<<<blocks, threads>>>(in.data, blocks * threads);
        scale<<<blocks, threads>>>(in.data, blocks * threads);
    } else if (scene == "total") {
        total<1><<<blocks, dim3(16, 4), 2 * sizeof(int)>>>(out.data);
    } else if (scene == "split") {
        split<<<1, 64>>>(out.data);
    } else if (scene == "stuck") {
        stuck<<<1, 32>>>(out.data);
    } else if (scene == "assert") {
        gather<<<1, 64>>>(in.data, 63);
    } else if (scene == "brkpt") {
        pauses<<<2, 64>>>(out.data);
    } else if (scene == "types") {
        types<<<1, 1>>>(reinterpret_cast<float4 *>(out.data));
    } else if (scene == "endless") {
        std::puts("launching");
        std::fflush(stdout);
        endless<<<1, 64>>>(out.data);
    } else {
        mirror<<<1, 2048>>>(in.data, out.data); // mark: refused
    }
    return cudaDeviceSynchronize() != cudaSuccess; // mark: synchronize
}
