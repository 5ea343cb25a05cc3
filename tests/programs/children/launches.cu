// Kernels that launch kernels. With an argument, it makes that mistake instead.
#include "expect.h"
#include <cassert>
#include <cstring>

__global__ void append(int *log, int digit) { *log = *log * 10 + digit; }

__global__ void append_two(int *log, int digit)
{
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, digit + 1);
    append<<<1, 1>>>(log, digit);
}

// A stream's work waits for whole families, and a tail launch for everything else.
__global__ void in_order(int *log)
{
    append_two<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 6);
    append<<<1, 1, 0, cudaStreamTailLaunch>>>(log, 8);
    *log = 1;
    cudaStream_t first, second;
    cudaEvent_t event;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    append_two<<<1, 1, 0, first>>>(log, 2);
    append<<<1, 1, 0, first>>>(log, 4);
    cudaEventRecord(event, first);
    cudaStreamWaitEvent(second, event, 0);
    append<<<1, 1, 0, second>>>(log, 5);
    cudaStreamDestroy(first);
    cudaEventDestroy(event);
    assert(cudaGetLastError() == cudaSuccess);
}

__global__ void reverse(int *values)
{
    extern __shared__ int tile[];
    tile[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x]; // mark: reverse
}

__global__ void fill_and_reverse(int *values)
{
    int *own = values + blockIdx.x * blockDim.x;
    own[threadIdx.x] = 100 * blockIdx.x + threadIdx.x;
    __syncthreads();
    if (threadIdx.x == 3) reverse<<<1, blockDim.x, blockDim.x * sizeof(int)>>>(own); // mark: child
}

__global__ void fill_later(int *values)
{
    fill_and_reverse<<<3, 8, 0, cudaStreamFireAndForget>>>(values); // mark: parent
}

__global__ void add(int *total, int value) { atomicAdd(total, value); }

// The lanes take turns between a launch's configuration and its call.
__global__ void shuffles_in_arguments(int *total)
{
    add<<<1, threadIdx.x + 1>>>(total, __shfl_xor_sync(15, int(threadIdx.x), 3));
}

__global__ void count_down(int *count, int left)
{
    ++*count;
    if (left) count_down<<<1, 1, 0, cudaStreamTailLaunch>>>(count, left - 1); // mark: tail
}

__global__ void nest(int *deepest, int depth)
{
    nest<<<1, 1>>>(deepest, depth + 1);
    if (cudaGetLastError() == cudaErrorLaunchPendingCountExceeded) *deepest = depth;
}

__global__ void release(int *memory) { assert(cudaFree(memory) == cudaSuccess); }

__global__ void copies(int *out)
{
    int *memory = nullptr, *too_much = nullptr;
    assert(cudaMalloc(&memory, 8) == cudaSuccess);
    memory[0] = 7;
    cudaMemsetAsync(memory + 1, 1, 4);
    cudaMemcpyAsync(out, memory, 8, cudaMemcpyDeviceToDevice);
    release<<<1, 1>>>(memory);
    assert(cudaGetLastError() == cudaSuccess);
    assert(cudaMalloc(&too_much, size_t(1) << 30) == cudaErrorMemoryAllocation);
}

__global__ void errors(cudaStream_t of_the_host)
{
    if (threadIdx.x == 0) append<<<1, 2048>>>(nullptr, 0);
    __syncthreads();
    const cudaError_t own = threadIdx.x ? cudaSuccess : cudaErrorInvalidConfiguration;
    assert(cudaPeekAtLastError() == own && cudaGetLastError() == own && !cudaGetLastError());
    append<<<1, 1, 0, of_the_host>>>(nullptr, 0);
    assert(cudaGetLastError() == cudaErrorInvalidResourceHandle);
    cudaStream_t blocking;
    assert(cudaStreamCreateWithFlags(&blocking, cudaStreamDefault) == cudaErrorInvalidValue);
    int warp = 0;
    assert(!cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0) && warp == 32);
}

__global__ void raise_flag(int *flag)
{
    flag[1] = 5;
    __threadfence();
    atomicExch(flag, 1);
}

__global__ void spins_for_child(int *flag)
{
    raise_flag<<<1, 1, 0, cudaStreamFireAndForget>>>(flag);
    while (!atomicAdd(flag, 0)) {
    }
    assert(flag[1] == 5);
}

__global__ void fails() { assert(!"child"); } // mark: assert
__global__ void launches_failure(int *log)
{
    fails<<<1, 1>>>(); // mark: failing launch
    append<<<1, 1>>>(log, 1);
}

#ifdef __CUDA4CPU__ // nvcc 12 and later refuse these
__global__ void synchronizes(int *logs, int depth)
{
    int *log = logs + blockIdx.x, before = depth;
    *log = before;
    if (depth < 3) synchronizes<<<1, 1>>>(log, depth + 1);
    const cudaError_t result = cudaDeviceSynchronize(); // mark: synchronize
    assert(result == (depth <= 2 ? cudaSuccess : cudaErrorSyncDepthExceeded));
    *log = *log * 10 + before; // mark: after synchronize
}

__global__ void calls_the_host(cudaError_t (*function)()) { function(); }
#endif

int main(int argc, char **argv)
{
    Buffer<int> log(1), values(24), total(1), count(1), deepest(1), copied(2), flag(2), logs(4);
    const char *mode = argc > 1 ? argv[1] : "";
    if (!strcmp(mode, "fails")) {
        launches_failure<<<1, 1>>>(log.data);
        return cudaDeviceSynchronize() != cudaErrorAssert;
    }
    cudaStream_t stream;
    EXPECT_OK(cudaStreamCreate(&stream));
    EXPECT_OK(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 100));
    in_order<<<1, 1>>>(log.data);
    fill_later<<<1, 1>>>(values.data); // mark: host
    shuffles_in_arguments<<<1, 4>>>(total.data);
    count_down<<<1, 1>>>(count.data, 3000);
    nest<<<1, 1>>>(deepest.data, 0);
    copies<<<1, 1>>>(copied.data);
    errors<<<1, 2>>>(stream);
    spins_for_child<<<1, 1>>>(flag.data);
    EXPECT_OK(cudaGetLastError());
    EXPECT_OK(cudaDeviceSynchronize());

    EXPECT(log.read()[0] == 12345678);
    for (int i = 0; i < 24; ++i) EXPECT(values.read()[i] == i / 8 * 100 + 7 - i % 8);
    EXPECT(total.read()[0] == 1 * 3 + 2 * 2 + 3 * 1);
    EXPECT(count.read()[0] == 3001 && deepest.read()[0] == 100);
    EXPECT(copied.read() == std::vector<int>{7, 0x01010101});
#ifdef __CUDA4CPU__
    synchronizes<<<4, 1>>>(logs.data, 1); // mark: host of synchronizes
    EXPECT(logs.read() == std::vector<int>(4, 3321));
    if (!strcmp(mode, "host")) calls_the_host<<<1, 1>>>(cudaDeviceReset);
#endif
}
