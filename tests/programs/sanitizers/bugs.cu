// One bug for each name that the program may be given.
#include <cassert>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <unistd.h>

__device__ int table[10];
__constant__ short weights[5] = {1, 2, 3, 4, 5};
namespace tables {
static __device__ const char *words[2] = {"a", "b"};
}
__shared__ int outer[8];

__device__ bool chosen() { return threadIdx.x == 6 && blockIdx.x == 2; }

__device__ __forceinline__ void put(volatile char *data, long at)
{
    data[at] = 1; // mark: put
}

__global__ void poke(char *data, long at)
{
    __syncthreads();
    if (chosen()) put(data, at); // mark: poke
    __syncthreads();
}

template <class T> __global__ void peek_tile(T *out, int at)
{
    __shared__ T before[7], tile[7], after[7];
    before[threadIdx.x % 7] = tile[threadIdx.x % 7] = after[threadIdx.x % 7] = 1;
    __syncthreads();
    if (chosen()) *out = before[0] + after[0] + tile[at]; // mark: tile
}

__global__ void peek_outer(int *out, int at)
{
    if (chosen()) *out = outer[at]; // mark: outer
}

__global__ void peek_dynamic(int *out, int at)
{
    extern __shared__ int staged[];
    if (chosen()) *out = staged[at]; // mark: dynamic
}

__global__ void peek_variables(int *out, int which, int at)
{
    if (!chosen()) return;
    if (which == 0) *out = table[at];                    // mark: table
    if (which == 1) *out = weights[at];                  // mark: weights
    if (which == 2) *out = tables::words[at] != nullptr; // mark: words
}

__global__ void add(int *out, int a, int b)
{
    if (chosen()) *out = a + b; // mark: add
}

__global__ void divide(int *out, int a, int b)
{
    struct {
        int value : 8;
    } narrow = {a};                  // no reference binds to it, so this division traps
    if (chosen()) narrow.value /= b; // mark: divide
    *out = narrow.value;
}

__global__ void pause_here()
{
    if (chosen()) __brkpt(); // mark: brkpt
}

__global__ void call(void (*function)(), int *out)
{
    if (chosen()) function(); // mark: call
    *out = 1;
}

__global__ void branch(int *data)
{
    if (chosen() && data[1] == 12345) data[0] = 1; // mark: branch
}

__device__ __noinline__ int descend(int depth)
{
    volatile char frame[1000];
    frame[depth % 1000] = 1;
    return depth ? descend(depth - 1) + frame[depth % 1000] : 0;
}

__global__ void recurse(int *out, int depth)
{
    if (chosen()) *out = descend(depth);
}

__global__ void everyone(volatile char *data)
{
    data[1000 + threadIdx.x % 4] = 0; // mark: everyone
}

__global__ void insist(int value)
{
    assert(!chosen() || value > 0); // mark: assert
}

__global__ void give_up()
{
    if (chosen()) __trap(); // mark: trap
}

__global__ void split()
{
    if (threadIdx.x < 5)
        __syncthreads(); // mark: first barrier
    else
        __syncthreads(); // mark: second barrier
}

__global__ void stall(int *out)
{
    if (threadIdx.x == 0)
        __syncthreads(); // mark: stall barrier
    else
        *out = __shfl_sync(~0u, 1, 0); // mark: stall shuffle
}

void own_handler(int) { _exit(42); }

int main(int argc, char **argv)
{
    const std::string bug = argv[1];
    const long at = argc > 2 ? std::atol(argv[2]) : 0;
    char *data = nullptr;
    cudaMalloc(&data, 1000); // mark: allocate
    int *out = reinterpret_cast<int *>(data);
    if (reinterpret_cast<size_t>(data) % 256) return 3;

    if (bug == "freed") cudaFree(data); // mark: free
    if (bug == "null" || bug == "handled") data = nullptr;
    if (bug == "handled") std::signal(SIGSEGV, own_handler);
    if (bug == "global" || bug == "freed" || bug == "null" || bug == "handled")
        poke<<<4, 32>>>(data, at); // mark: launch
    if (bug == "shared") peek_tile<<<4, 32>>>(out, at);
    if (bug == "shared-bytes") peek_tile<<<4, 32>>>(data, at);
    if (bug == "outer") peek_outer<<<4, 32>>>(out, at);
    if (bug == "dynamic") {
        peek_dynamic<<<4, 32, 4096>>>(out, 1023);
        peek_dynamic<<<4, 32, 36>>>(out, at);
    }
    if (bug == "table") peek_variables<<<4, 32>>>(out, 0, at);
    if (bug == "weights") peek_variables<<<4, 32>>>(out, 1, at);
    if (bug == "words") peek_variables<<<4, 32>>>(out, 2, at);
    if (bug == "overflow") add<<<dim3(4, 1), 32, 16>>>(out, INT_MAX, 1);
    if (bug == "divide") divide<<<4, 32>>>(out, 7, 0);
    if (bug == "brkpt") pause_here<<<4, 32>>>();
    if (bug == "call") call<<<4, 32>>>(nullptr, out);
    if (bug == "uninitialized") branch<<<4, 32>>>(out);
    if (bug == "recurse") recurse<<<4, 32>>>(out, at);
    if (bug == "everyone") everyone<<<4, 32>>>(data);
    if (bug == "assert") insist<<<4, 32>>>(0);
    if (bug == "trap") give_up<<<4, 32>>>();
    if (bug == "split") split<<<1, 32>>>();
    if (bug == "stall") stall<<<1, 32>>>(out);
    if (bug == "thread") std::thread([&] { recurse<<<4, 32>>>(out, 100000); }).join();
    if (bug == "host" || bug == "sent" || bug == "leak") poke<<<4, 32>>>(data, 0);
    if (bug == "host") *static_cast<volatile char *>(data + at) = 1; // mark: host
    if (bug == "sent") std::raise(SIGSEGV);
    for (int i = 0; bug == "leak" && i < 100; ++i) *new volatile char[24] = 0; // mark: leak
    cudaDeviceSynchronize();
    cudaFree(bug == "freed" ? nullptr : data);
}
