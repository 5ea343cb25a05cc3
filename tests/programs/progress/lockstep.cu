// Code from before Volta, which counts on the lanes of a warp running in step.
#include "expect.h"
#include <algorithm>
#include <numeric>

#ifndef __clang__
#pragma GCC diagnostic ignored "-Wvolatile" // C++20 deprecates the chained assignment below
#endif

template <class T> __device__ void reduce_unrolled(volatile T *tile, T sum, unsigned t)
{
    tile[t] = sum = sum + tile[t + 32];
    sum = tile[t] = sum + tile[t + 16];
    tile[t] += tile[t + 8];
    tile[t] = tile[t] + tile[t + 4];
    sum = tile[t] + tile[t + 2];
    tile[t] = sum;
    T other = tile[t + 1];
    tile[t] = sum + other;
}

__global__ void sum_64(const int *in, int *out)
{
    extern __shared__ int tile[];
    unsigned t = threadIdx.x;
    tile[t] = in[blockIdx.x * 64 + t];
    __syncthreads();
    if (t < 32) reduce_unrolled(tile, tile[t], t);
    if (t == 0) out[blockIdx.x] = tile[0];
}

// No barrier at all, and the first store is not volatile.
__global__ void scan_warps(int *data)
{
    __shared__ int tile[96];
    unsigned t = threadIdx.x, lane = t % 32;
    tile[t] = data[t];
    auto sums = (volatile int *)tile;
    for (unsigned step = 1; step < 32; step *= 2)
        if (lane >= step) sums[t] += sums[t - step];
    data[t] = tile[t - lane + 31 - lane];
}

__device__ void order_pair(volatile int *keys, int low, int high)
{
    if (keys[low] <= keys[high]) return;
    int kept = keys[low];
    keys[low] = keys[high];
    keys[high] = kept;
}

// A lane that sits out one turn of the loop takes part in the next.
__global__ void sort_warp(int *data)
{
    __shared__ volatile int keys[32];
    int t = threadIdx.x;
    keys[t] = data[t];
    for (int turn = 0; turn < 32; ++turn) {
        if (t % 2 != turn % 2 || t == 31) continue;
        order_pair(keys, t, t + 1);
    }
    data[t] = keys[t];
}

// Every lane tests the mark before any lane sets it.
__global__ void claim(int *claims)
{
    __shared__ volatile bool taken;
    taken = false;
    if (!taken) {
        taken = true;
        atomicAdd(claims, 1);
    }
}

__global__ void broadcast(int *next, int *out)
{
    __shared__ volatile int base[2];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    if (lane == 31) base[warp] = atomicAdd(next, 32);
    out[base[warp] + lane] = lane;
}

struct Pair {
    int a, b;
    __device__ void operator=(const volatile Pair &other) volatile { a = other.a, b = other.b; }
};

// Every kind of value still goes through an assignment that is split.
__global__ void kinds(int *out)
{
    __shared__ volatile Pair pairs[32];
    __shared__ int *volatile pointers[32];
    __shared__ volatile unsigned bits[32];
    int t = threadIdx.x;
    pairs[t].a = t, pairs[t].b = -t;
    pairs[t] = pairs[t];
    pointers[t] = NULL;
    pointers[t] = t % 2 ? out : pointers[t ^ 1];
    bits[t] = 1;
    bits[t] <<= bits[31 - t];
    out[t] = pairs[31 - t].a + !pointers[t] + bits[t];
}

__device__ int warp_sum(int value)
{
    for (int step = 16; step; step /= 2) value += __shfl_xor(value, step);
    return value;
}

__device__ unsigned present() { return __ballot(1); }

// Programs for toolkits that had no shuffle of doubles bring their own.
#ifdef __CUDA4CPU__
__device__ double __shfl_down(double value, unsigned step, int width = 32)
{
    return __hiloint2double(__shfl_down(__double2hiint(value), step, width),
                            __shfl_down(__double2loint(value), step, width));
}
#endif

__global__ void maskless(int *failures, volatile int *flag)
{
    int lane = threadIdx.x % 32;
    bool right = warp_sum(lane) == 496 && __shfl(lane, 3, 8) == lane / 8 * 8 + 3;
    right &= __shfl_up(lane, 2) == (lane < 2 ? lane : lane - 2);
    right &= __shfl_down(lane + 0.5, 1) == min(lane + 1, 31) + 0.5;
    right &= __any(lane == 7) && !__all(lane == 7) && __all(lane < 32);
    if (lane < 8) right &= present() == 0xff;
    right &= present() == ~0u;
    for (int turn = 0; turn < 4; ++turn)
        if (lane % 4 == turn) right &= __ballot(1) == 0x11111111u << turn;
    // The other lanes wait for one that waits for another block.
    int value = 0;
    if (lane == 0 && blockIdx.x == 1) *flag = 9;
    if (lane == 0)
        while (!(value = *flag)) {
        }
    right &= __shfl(value, 0) == 9;
    if (lane >= 20) return;
    right &= __ballot(lane % 2) == 0xaaaaa;
    atomicAdd(failures, !right);
}

int main()
{
    Buffer<int> in(3 * 64, 1, 1), sums(3);
    sum_64<<<3, 64, 64 * sizeof(int)>>>(in.data, sums.data);
    EXPECT(sums.read() == Buffer<int>(3, 64 * 65 / 2, 64 * 64).read());

    Buffer<int> data(96, 5, 3);
    std::vector<int> expected = data.read();
    for (auto warp = expected.begin(); warp != expected.end(); warp += 32) {
        std::partial_sum(warp, warp + 32, warp);
        std::reverse(warp, warp + 32);
    }
    scan_warps<<<1, 96>>>(data.data);
    EXPECT(data.read() == expected);

    Buffer<int> keys(32, 31, -1);
    sort_warp<<<1, 32>>>(keys.data);
    EXPECT(keys.read() == Buffer<int>(32, 0, 1).read());

    Buffer<int> claims(1);
    claim<<<1, 32>>>(claims.data);
    EXPECT(claims.read()[0] == 32);

    Buffer<int> next(1), lanes(128, -1);
    broadcast<<<2, 64>>>(next.data, lanes.data);
    expected = lanes.read();
    for (int i = 0; i < 128; ++i) EXPECT(expected[i] == i % 32);

    Buffer<int> out(32);
    kinds<<<1, 32>>>(out.data);
    expected = out.read();
    for (int t = 0; t < 32; ++t) EXPECT(expected[t] == 31 - t + (t % 2 == 0) + 2);

    Buffer<int> failures(1), flag(1);
    maskless<<<2, 64>>>(failures.data, flag.data);
    EXPECT(failures.read()[0] == 0);
}
