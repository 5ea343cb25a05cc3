#include "exec/warp_results.h"
#include <algorithm>

namespace cuda4cpu {
namespace {

template <class Test> uint64_t lanes_where(uint64_t lanes, Test test)
{
    uint64_t found = 0;
    for_each_lane(lanes, [&](uint32_t lane) { found |= uint64_t(test(lane)) << lane; });
    return found;
}

// Values are widened by their own sign, so one signed comparison serves int and unsigned.
int64_t reduce(WarpOp op, int64_t a, int64_t b)
{
    switch (op) {
    case WarpOp::reduce_add:
        return a + b;
    case WarpOp::reduce_min:
        return std::min(a, b);
    case WarpOp::reduce_max:
        return std::max(a, b);
    case WarpOp::reduce_and:
        return a & b;
    case WarpOp::reduce_or:
        return a | b;
    default:
        return a ^ b;
    }
}

const char *do_work(uint64_t lanes, const WarpCall *calls)
{
    constexpr const char *absent = "all 32 lanes of a warp must make the same matrix operation";
    if (lanes != ~uint32_t()) return absent;
    const WarpWork *all[fewest_lanes];
    for (uint32_t lane = 0; lane < fewest_lanes; ++lane) {
        all[lane] = reinterpret_cast<const WarpWork *>(calls[lane].value);
        if (all[lane]->function != all[0]->function) return absent;
    }
    return all[0]->function(all);
}

// The result of a function that gives every lane the same.
uint64_t common_result(uint64_t lanes, const WarpCall *calls)
{
    const WarpCall &first = calls[__builtin_ctzll(lanes)];
    auto equal_to = [&](uint64_t value) {
        return lanes_where(lanes, [&](uint32_t lane) { return calls[lane].value == value; });
    };
    switch (first.op) {
    case WarpOp::sync:
        return 0;
    case WarpOp::work:
        return uintptr_t(do_work(lanes, calls));
    case WarpOp::ballot:
        return equal_to(true);
    case WarpOp::any:
        return equal_to(true) != 0;
    case WarpOp::all:
        return equal_to(true) == lanes;
    case WarpOp::uniform:
        return equal_to(first.value) == lanes;
    case WarpOp::match_all:
        return equal_to(first.value) == lanes ? lanes : 0;
    default:
        auto total = int64_t(first.value);
        for_each_lane(lanes & (lanes - 1), [&](uint32_t lane) {
            total = reduce(first.op, total, int64_t(calls[lane].value));
        });
        return total;
    }
}

// The rule of PTX's shfl.sync, which also settles widths that are no power of two.
inline uint32_t source_of(WarpOp op, const WarpCall &call, uint32_t lane, uint32_t last_lane)
{
    const uint32_t segment_bits = -uint32_t(call.width) & last_lane;
    const uint32_t operand = call.operand & last_lane;
    const uint32_t first = lane & segment_bits;
    const uint32_t last = first | (last_lane & ~segment_bits);
    switch (op) {
    case WarpOp::shuffle_up:
        return lane >= first + operand ? lane - operand : lane;
    case WarpOp::shuffle_down:
        return lane + operand <= last ? lane + operand : lane;
    case WarpOp::shuffle_xor:
        return (lane ^ operand) <= last ? lane ^ operand : lane;
    default:
        return first | (operand & ~segment_bits);
    }
}

template <WarpOp op> void shuffle(uint64_t lanes, const WarpCall *calls, uint64_t *results)
{
    const uint32_t last_lane = lanes_per_warp - 1;
    if (lanes == ~uint32_t() && last_lane == 31) { // the usual case, in a third of the instructions
        uint32_t lane = 0;
        for (; lane < 32 && calls[lane].width == 32; ++lane)
            results[lane] = calls[source_of(op, calls[lane], lane, 31)].value;
        if (lane == 32) return;
    }
    // CUDA leaves the value from a lane that takes no part undefined. Zero repeats.
    for_each_lane(lanes, [&](uint32_t lane) {
        const uint32_t source = source_of(op, calls[lane], lane, last_lane);
        results[lane] = lanes >> source & 1 ? calls[source].value : 0;
    });
}

} // namespace

uint32_t shuffle_source(const WarpCall &call, uint32_t lane)
{
    return source_of(call.op, call, lane, lanes_per_warp - 1);
}

void compute_warp_results(uint64_t lanes, const WarpCall *calls, uint64_t *results)
{
    const WarpOp op = calls[__builtin_ctzll(lanes)].op;
    if (is_shuffle(op)) {
        constexpr decltype(&compute_warp_results) by_op[] = {
            shuffle<WarpOp::shuffle>, shuffle<WarpOp::shuffle_up>, shuffle<WarpOp::shuffle_down>,
            shuffle<WarpOp::shuffle_xor>};
        by_op[unsigned(op)](lanes, calls, results);
    } else if (op == WarpOp::match_any) {
        for_each_lane(lanes, [&](uint32_t lane) {
            results[lane] = lanes_where(
                lanes, [&](uint32_t other) { return calls[other].value == calls[lane].value; });
        });
    } else {
        uint64_t result = common_result(lanes, calls);
        for_each_lane(lanes, [&](uint32_t lane) { results[lane] = result; });
    }
}

} // namespace cuda4cpu
