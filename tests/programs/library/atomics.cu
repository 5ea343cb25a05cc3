// Every atomic: its result and old value at the edges, and its atomicity across blocks.
#include "expect.h"
#include <cassert>
#include <cuda_bf16.h>

// `call` on a cell that holds `before` returns that, and leaves `after`. In all three scopes.
#define STEP(name, T, before, after, ...)                                                          \
    {                                                                                              \
        __shared__ T cell;                                                                         \
        cell = before;                                                                             \
        assert(name(&cell, __VA_ARGS__) == (T)(before) && cell == (T)(after));                     \
    }
#define SCOPES(name, ...)                                                                          \
    STEP(name, __VA_ARGS__) STEP(name##_block, __VA_ARGS__) STEP(name##_system, __VA_ARGS__)

using ull = unsigned long long;

struct alignas(16) Wide {
    ull low, high;
};

__global__ void edges()
{
    SCOPES(atomicAdd, int, INT_MAX, INT_MIN, 1)
    SCOPES(atomicAdd, unsigned, ~0U, 1, 2)
    SCOPES(atomicAdd, ull, ~0U, 1ULL << 32, 1)
    SCOPES(atomicAdd, float, 1.5, 1.75, 0.25)
    SCOPES(atomicAdd, double, 1, 1 + 0x1p-50, 0x1p-50)
    SCOPES(atomicSub, int, INT_MIN, INT_MAX, 1)
    SCOPES(atomicSub, unsigned, 0, ~0U, 1)
    SCOPES(atomicExch, float, 1, -2.5, -2.5)
    SCOPES(atomicExch, ull, 1, ~0ULL, ~0ULL)
    SCOPES(atomicMin, int, 1, -1, -1)
    SCOPES(atomicMin, unsigned, 1, 1, ~0U)
    SCOPES(atomicMin, long long, 1, LLONG_MIN, LLONG_MIN)
    SCOPES(atomicMax, int, 1, 1, -1)
    SCOPES(atomicMax, ull, 1, ~0ULL, ~0ULL)
    SCOPES(atomicInc, unsigned, 4, 5, 5)
    SCOPES(atomicInc, unsigned, 5, 0, 5)
    SCOPES(atomicInc, unsigned, 9, 0, 5)
    SCOPES(atomicDec, unsigned, 5, 4, 5)
    SCOPES(atomicDec, unsigned, 0, 5, 5)
    SCOPES(atomicDec, unsigned, 9, 5, 5)
    SCOPES(atomicAnd, int, 12, 8, 10)
    SCOPES(atomicOr, ull, 12, 14, 10)
    SCOPES(atomicXor, long long, 12, 6, 10)
    SCOPES(atomicCAS, int, -3, 7, -3, 7)
    SCOPES(atomicCAS, ull, 3, 3, 3 + (1ULL << 32), 7)
    STEP(atomicCAS, unsigned short, 3, 7, 3, 7)
    STEP(__nv_atomic_fetch_sub, double, 3, 1, 2.0, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK)
    STEP(__nv_atomic_fetch_and, unsigned, 12, 8, 10U, __NV_ATOMIC_ACQ_REL)
    STEP(__nv_atomic_exchange_n, int, 1, 2, 2, __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE)

    // A NaN never equals itself, which must not keep a retry loop going.
    __shared__ float lost;
    lost = NAN;
    assert(isnan(atomicAdd(&lost, 1)));

    __shared__ Wide wide;
    wide = {1, 2};
    assert(atomicCAS(&wide, Wide{1, 3}, Wide{4, 5}).high == 2 && wide.low == 1);
    assert(atomicExch(&wide, Wide{6, 7}).high == 2 && wide.high == 7);

    __shared__ int flag;
    __nv_atomic_store_n(&flag, 5, __NV_ATOMIC_RELEASE);
    int expected = 4;
    assert(!__nv_atomic_compare_exchange_n(&flag, &expected, 6, false, __NV_ATOMIC_RELAXED,
                                           __NV_ATOMIC_RELAXED));
    assert(__nv_atomic_compare_exchange_n(&flag, &expected, 6, false, __NV_ATOMIC_RELAXED,
                                          __NV_ATOMIC_RELAXED));
    assert(expected == 5 && __nv_atomic_load_n(&flag, __NV_ATOMIC_ACQUIRE) == 6);
}

__device__ float global_cell;

__global__ void subnormals()
{
    constexpr float least_normal = 0x1p-126f, small = 0x1p-130f;
    STEP(atomicAdd, float, small, 2 * small, small)
    global_cell = small;
    assert(atomicAdd(&global_cell, least_normal) == small && global_cell == least_normal);
    assert(atomicAdd(&global_cell, small) == least_normal && global_cell == least_normal);
    atomicAdd(&global_cell, -1.5f * least_normal);
    assert(global_cell == 0 && signbit(global_cell));
}

struct Totals {
    int count, highest, lock, guarded;
    unsigned ring;
    double sum;
    float4 vector;
    __half halves[2];
    __nv_bfloat162 pair;
    Wide wide;
};

constexpr int blocks = 256, threads = 256, everyone = blocks * threads;

__global__ void contend(Totals *totals)
{
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&totals->count, 1);
    atomicMax(&totals->highest, id);
    atomicInc(&totals->ring, 999);
    atomicAdd(&totals->sum, id);
    atomicAdd(&totals->vector, make_float4(1, 2, 3, 4));
    for (Wide seen{}, tried{~0ULL, 0}; seen.low != tried.low;) {
        tried = seen;
        seen = atomicCAS(&totals->wide, tried, Wide{tried.low + 1, tried.high + 2});
    }
    if (threadIdx.x != 0) return;

    atomicAdd(&totals->halves[blockIdx.x % 2], __half(1));
    atomicAdd(&totals->pair, __floats2bfloat162_rn(1, -2));
    while (atomicCAS(&totals->lock, 0, 1) != 0) {
    }
    __threadfence();
    ++totals->guarded;
    __threadfence();
    atomicExch(&totals->lock, 0);
}

int main()
{
    Totals *totals;
    EXPECT_OK(cudaMallocManaged(&totals, sizeof *totals));
    *totals = {};
    edges<<<1, 1>>>();
    subnormals<<<1, 1>>>();
    contend<<<blocks, threads>>>(totals);
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT(totals->count == everyone && totals->highest == everyone - 1 &&
           totals->ring == everyone % 1000);
    EXPECT(totals->sum == (everyone - 1.0) * everyone / 2);
    EXPECT(totals->vector.x == everyone && totals->vector.w == 4 * everyone);
    EXPECT(totals->wide.low == everyone && totals->wide.high == 2 * everyone);
    EXPECT(int(totals->halves[0]) == blocks / 2 && int(totals->halves[1]) == blocks / 2);
    EXPECT(int(totals->pair.x) == blocks && int(totals->pair.y) == -2 * blocks);
    EXPECT(totals->guarded == blocks);
    EXPECT_OK(cudaFree(totals));
}
