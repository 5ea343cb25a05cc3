// What each warp function gives each lane. It knows nothing of scheduling.
#pragma once
#include <cuda4cpu/warp.h>

namespace cuda4cpu {

constexpr uint32_t fewest_lanes = 32;

// The program's warp size, which is set before its first launch. It is kept as an exponent, so that
// the compiler divides by it with a shift.
struct WarpSize {
    uint32_t exponent = 5;
    operator uint32_t() const { return 1u << exponent; }
};
inline WarpSize lanes_per_warp;

inline uint64_t lane_bit(uint32_t rank) { return uint64_t(1) << rank % lanes_per_warp; }

template <class Visit> CUDA4CPU_INLINE void for_each_lane(uint64_t lanes, Visit visit)
{
    if (lanes == ~uint32_t()) { // the usual case
#pragma GCC unroll 8
        for (uint32_t lane = 0; lane < 32; ++lane) visit(lane);
    } else {
        for (; lanes; lanes &= lanes - 1) visit(uint32_t(__builtin_ctzll(lanes)));
    }
}

// One lane's side of a warp function.
struct WarpCall {
    uint64_t value;
    WarpOp op;
    uint8_t width;   // of a shuffle
    uint8_t operand; // a shuffle's lane, distance or lane mask
    uint8_t unused;

    // Takes warp_call()'s arguments, in two stores.
    void set(uint32_t function, uint64_t lane_value)
    {
        value = lane_value;
        __builtin_memcpy(reinterpret_cast<char *>(this) + sizeof value, &function, sizeof function);
    }
};

// The lane whose value a shuffle gives to `lane`.
uint32_t shuffle_source(const WarpCall &call, uint32_t lane);

// Works out one call, made together by the lanes in `lanes`. Both arrays are indexed by lane.
void compute_warp_results(uint64_t lanes, const WarpCall *calls, uint64_t *results);

} // namespace cuda4cpu
