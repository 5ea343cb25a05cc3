// Warp functions, against the rules of the programming guide. The last warp has 8 lanes.
#include "expect.h"
#include <cassert>

__device__ unsigned lanes_where(unsigned mask, bool (*test)(int))
{
    unsigned found = 0;
    for (int lane = 0; lane < 32; ++lane)
        if (mask >> lane & 1 && test(lane)) found |= 1u << lane;
    return found;
}

__global__ void shuffles()
{
    int t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % 32;
    unsigned mask = t < 64 ? ~0u : 0xff;
    for (int width = 1; width <= (t < 64 ? 32 : 8); width *= 2) {
        int first = t - lane % width, place = lane % width;
        for (int n : {0, 1, 3, 7}) {
            assert(__shfl_sync(mask, t, n, width) == first + n % width);
            assert(__shfl_up_sync(mask, t, n, width) == (place >= n ? t - n : t));
            assert(__shfl_down_sync(mask, t, n, width) == (place + n < width ? t + n : t));
            // A lane may read from an earlier group, but not from a later one.
            assert(__shfl_xor_sync(mask, t, n, width) == ((t ^ n) < first + width ? t ^ n : t));
        }
    }
    assert(__shfl_sync(mask, t + 0.5, 2) == t - lane + 2.5);
    assert(__shfl_sync(mask, (1ll << 40) + lane, 3) == (1ll << 40) + 3);
    assert(__shfl_sync(mask, static_cast<signed char>(-lane), 5) == -5);
}

__global__ void votes_and_reductions()
{
    int t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % 32, lanes = t < 64 ? 32 : 8;
    unsigned mask = t < 64 ? ~0u : 0xff;
    assert(__ballot_sync(mask, lane % 3 * 256) ==
           lanes_where(mask, [](int l) { return l % 3 > 0; }));
    assert(__any_sync(mask, lane == 7) && !__any_sync(mask, 0));
    assert(__all_sync(mask, lane + 1) && !__all_sync(mask, lane));
    assert(__uni_sync(mask, 0) && __uni_sync(mask, lane + 1) && !__uni_sync(mask, lane));
    assert(__match_any_sync(mask, lane / 4 * 0.5) == 0xfu << lane / 4 * 4);
    int all = -1;
    assert(__match_all_sync(mask, 7, &all) == mask && all);
    assert(__match_all_sync(mask, lane, &all) == 0 && !all);
    assert(__reduce_add_sync(mask, -lane) == -lanes * (lanes - 1) / 2);
    assert(__reduce_min_sync(mask, lane - 3) == -3);
    assert(__reduce_max_sync(mask, unsigned(lane - 3)) == ~0u);
    assert(__reduce_or_sync(mask, 1u << lane) == mask);
    assert(__reduce_and_sync(mask, ~(1u << lane)) == ~mask);
    assert(__reduce_xor_sync(mask, 3u) == 0);
}

__global__ void divergence()
{
    __shared__ int slots[32];
    int lane = threadIdx.x;
    // Lanes meet across branches when their masks agree.
    int got = lane % 2 ? __shfl_xor_sync(~0u, lane, 1) : __shfl_xor_sync(~0u, -lane, 1);
    assert(got == (lane % 2 ? 1 - lane : lane + 1));
    assert(__reduce_add_sync(lane < 16 ? 0xffff : 0xffff0000, 1) == 16);

    slots[lane] = lane;
    __syncwarp();
    assert(slots[31 - lane] == 31 - lane);

    if (lane % 4 == 0) {
        unsigned active = __activemask();
        assert(active == 0x11111111);
    }
    assert(__activemask() == ~0u);

    // Lanes that have returned are not waited for.
    if (lane >= 20) return;
    assert(__ballot_sync(~0u, 1) == 0xfffff);
    int all = 0;
    assert(__match_all_sync(~0u, 5, &all) == 0xfffff && all == 1);
    assert(__activemask() == 0xfffff);
}

int main()
{
    shuffles<<<2, dim3(12, 6)>>>();
    votes_and_reductions<<<2, dim3(12, 6)>>>();
    divergence<<<2, 32>>>();
    EXPECT_OK(cudaDeviceSynchronize());
}
