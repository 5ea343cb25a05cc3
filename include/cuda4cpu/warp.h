// Warp functions: shuffles, votes, matches and reductions.
#pragma once
#include <cuda4cpu/barrier.h>
#include <cuda4cpu/builtins.h>
#include <cuda4cpu/library/base.h>

namespace cuda4cpu {

// LaneMask is a set of a warp's lanes, and MaskArgument is how the warp functions take one.
#if __CUDA4CPU_WARP_SIZE__ == 64
using LaneMask = unsigned long long;

// As with AMD's compiler, a mask of 32 bits is an error: it would leave out half of the warp.
struct MaskArgument {
    template <class T> CUDA4CPU_INLINE MaskArgument(T mask) : lanes(LaneMask(mask))
    {
        static_assert(sizeof(T) == 8, "with a warp size of 64, a mask must have 64 bits");
    }
    CUDA4CPU_INLINE operator LaneMask() const { return lanes; }

    LaneMask lanes;
};
#else
using LaneMask = unsigned;
using MaskArgument = unsigned;
#endif

enum class WarpOp : uint8_t {
    shuffle,
    shuffle_up,
    shuffle_down,
    shuffle_xor,
    sync,
    ballot,
    any,
    all,
    uniform,
    match_any,
    match_all,
    reduce_add,
    reduce_min,
    reduce_max,
    reduce_and,
    reduce_or,
    reduce_xor,
    work, // the value is the address of a WarpWork
};

// One lane's side of something that is done once for a whole warp of 32 lanes.
struct WarpWork {
    // Gives null, or why it cannot be done. That is each lane's result.
    using Function = const char *(const WarpWork *const *lanes);
    Function *function;
};

constexpr bool is_shuffle(WarpOp op) { return op <= WarpOp::shuffle_xor; }

// Waits for the lanes of `mask` and gives this lane's result. From its lowest byte up, `function`
// holds the WarpOp and a shuffle's width and operand, so that every argument has a register.
CUDA4CPU_EXPORT uint64_t warp_call(uint32_t function, uint64_t mask, uint64_t value, Site site);

CUDA4CPU_EXPORT uint64_t active_lanes(Site site);

namespace detail {

template <class T> using IfShuffledAsIs = std::enable_if_t<shuffled_as_is<T>, T>;

template <class T> CUDA4CPU_INLINE uint64_t warp_bits(const T &value)
{
    uint64_t bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return bits;
}

template <class T>
CUDA4CPU_INLINE T shuffle(WarpOp op, LaneMask mask, T value, unsigned operand, int width, Site site)
{
    uint32_t function = uint32_t(op) | uint32_t(uint8_t(width)) << 8 | operand << 16;
    uint64_t bits = warp_call(function, mask, warp_bits(value), site);
    __builtin_memcpy(static_cast<void *>(&value), &bits, sizeof value);
    return value;
}

} // namespace detail
} // namespace cuda4cpu

// The lanes of this warp that are at this call together.
CUDA4CPU_INLINE cuda4cpu::LaneMask __activemask(cuda4cpu::Site site = CUDA4CPU_HERE)
{
    return cuda4cpu::LaneMask(cuda4cpu::active_lanes(site));
}

CUDA4CPU_INLINE void __syncwarp(cuda4cpu::MaskArgument mask = ~cuda4cpu::LaneMask(),
                                cuda4cpu::Site site = CUDA4CPU_HERE)
{
    cuda4cpu::warp_call(uint32_t(cuda4cpu::WarpOp::sync), mask, 0, site);
}

#define CUDA4CPU_VOTE(Result, name, op)                                                            \
    CUDA4CPU_INLINE Result name(cuda4cpu::MaskArgument mask, int vote,                             \
                                cuda4cpu::Site site = CUDA4CPU_HERE)                               \
    {                                                                                              \
        return Result(cuda4cpu::warp_call(uint32_t(cuda4cpu::WarpOp::op), mask, vote != 0, site)); \
    }
CUDA4CPU_VOTE(cuda4cpu::LaneMask, __ballot_sync, ballot)
CUDA4CPU_VOTE(int, __any_sync, any)
CUDA4CPU_VOTE(int, __all_sync, all)
CUDA4CPU_VOTE(int, __uni_sync, uniform)
#undef CUDA4CPU_VOTE

#define CUDA4CPU_REDUCE(T, how)                                                                    \
    CUDA4CPU_INLINE T __reduce_##how##_sync(cuda4cpu::MaskArgument mask, T value,                  \
                                            cuda4cpu::Site site = CUDA4CPU_HERE)                   \
    {                                                                                              \
        return T(cuda4cpu::warp_call(uint32_t(cuda4cpu::WarpOp::reduce_##how), mask,               \
                                     uint64_t(value), site));                                      \
    }
CUDA4CPU_REDUCE(int, add)
CUDA4CPU_REDUCE(int, min)
CUDA4CPU_REDUCE(int, max)
CUDA4CPU_REDUCE(unsigned, add)
CUDA4CPU_REDUCE(unsigned, min)
CUDA4CPU_REDUCE(unsigned, max)
CUDA4CPU_REDUCE(unsigned, and)
CUDA4CPU_REDUCE(unsigned, or)
CUDA4CPU_REDUCE(unsigned, xor)
#undef CUDA4CPU_REDUCE

// These are overloads and not templates, so that promotions and conversions apply as with nvcc.
#define CUDA4CPU_SHUFFLE(Head, T, Result, name, Operand, op)                                       \
    Head CUDA4CPU_INLINE Result name(cuda4cpu::MaskArgument mask, T value, Operand operand,        \
                                     int width = warpSize, cuda4cpu::Site site = CUDA4CPU_HERE)    \
    {                                                                                              \
        return cuda4cpu::detail::shuffle(cuda4cpu::WarpOp::op, mask, value, unsigned(operand),     \
                                         width, site);                                             \
    }
#define CUDA4CPU_SHUFFLES(Head, T, Result)                                                         \
    CUDA4CPU_SHUFFLE(Head, T, Result, __shfl_sync, int, shuffle)                                   \
    CUDA4CPU_SHUFFLE(Head, T, Result, __shfl_up_sync, unsigned, shuffle_up)                        \
    CUDA4CPU_SHUFFLE(Head, T, Result, __shfl_down_sync, unsigned, shuffle_down)                    \
    CUDA4CPU_SHUFFLE(Head, T, Result, __shfl_xor_sync, int, shuffle_xor)
#define CUDA4CPU_EXCHANGES(T)                                                                      \
    CUDA4CPU_SHUFFLES(, T, T)                                                                      \
    CUDA4CPU_INLINE cuda4cpu::LaneMask __match_any_sync(cuda4cpu::MaskArgument mask, T value,      \
                                                        cuda4cpu::Site site = CUDA4CPU_HERE)       \
    {                                                                                              \
        return cuda4cpu::LaneMask(cuda4cpu::warp_call(uint32_t(cuda4cpu::WarpOp::match_any), mask, \
                                                      cuda4cpu::detail::warp_bits(value), site));  \
    }                                                                                              \
    CUDA4CPU_INLINE cuda4cpu::LaneMask __match_all_sync(                                           \
        cuda4cpu::MaskArgument mask, T value, int *all_match, cuda4cpu::Site site = CUDA4CPU_HERE) \
    {                                                                                              \
        const uint64_t lanes = cuda4cpu::warp_call(uint32_t(cuda4cpu::WarpOp::match_all), mask,    \
                                                   cuda4cpu::detail::warp_bits(value), site);      \
        *all_match = lanes != 0;                                                                   \
        return cuda4cpu::LaneMask(lanes);                                                          \
    }
CUDA4CPU_EXCHANGES(int)
CUDA4CPU_EXCHANGES(unsigned)
CUDA4CPU_EXCHANGES(long)
CUDA4CPU_EXCHANGES(unsigned long)
CUDA4CPU_EXCHANGES(long long)
CUDA4CPU_EXCHANGES(unsigned long long)
CUDA4CPU_EXCHANGES(float)
CUDA4CPU_EXCHANGES(double)
CUDA4CPU_SHUFFLES(template <class T>, T, cuda4cpu::detail::IfShuffledAsIs<T>)
#undef CUDA4CPU_EXCHANGES
#undef CUDA4CPU_SHUFFLES
#undef CUDA4CPU_SHUFFLE

// The old forms without a mask act on the lanes that are at the call together. They are templates,
// so that a program's own overloads and stand-ins win.
#define CUDA4CPU_MASKLESS_SHUFFLE(name, Operand)                                                   \
    template <class T>                                                                             \
    CUDA4CPU_INLINE auto name(T value, Operand operand, int width = warpSize,                      \
                              cuda4cpu::Site site = CUDA4CPU_HERE)                                 \
        -> decltype(name##_sync(cuda4cpu::LaneMask(), value, operand))                             \
    {                                                                                              \
        return name##_sync(__activemask(site), value, operand, width, site);                       \
    }
CUDA4CPU_MASKLESS_SHUFFLE(__shfl, int)
CUDA4CPU_MASKLESS_SHUFFLE(__shfl_up, unsigned)
CUDA4CPU_MASKLESS_SHUFFLE(__shfl_down, unsigned)
CUDA4CPU_MASKLESS_SHUFFLE(__shfl_xor, int)
#undef CUDA4CPU_MASKLESS_SHUFFLE

#define CUDA4CPU_MASKLESS_VOTE(Result, name)                                                       \
    template <int = 0> CUDA4CPU_INLINE Result name(int vote, cuda4cpu::Site site = CUDA4CPU_HERE)  \
    {                                                                                              \
        return name##_sync(__activemask(site), vote, site);                                        \
    }
CUDA4CPU_MASKLESS_VOTE(cuda4cpu::LaneMask, __ballot)
CUDA4CPU_MASKLESS_VOTE(int, __any)
CUDA4CPU_MASKLESS_VOTE(int, __all)
#undef CUDA4CPU_MASKLESS_VOTE
