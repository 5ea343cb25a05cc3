// What the rewriter adds to device code whose threads wait for each other without a barrier.
#pragma once
#include <cuda4cpu/barrier.h>
#include <type_traits>

namespace cuda4cpu {

// Whether a turn of a loop may change more than the thread's own local variables.
enum class Loop { only_reads, stores };

// Counts one turn of a loop, and now and then lets other threads run. Does nothing on the host.
CUDA4CPU_EXPORT void count_turn(Site site, Loop loop);

// Waits for the lanes of this warp that can still come here. It orders no memory, and does nothing
// on the host. Of lanes at several sites, those with the lowest height() go on first.
CUDA4CPU_EXPORT void converge(Site site);

// How far a site's function is above the functions that it calls.
constexpr uint32_t height(Site site) { return site.ordinal >> 16; }

// Says that kernels of this program may wait for other blocks, other streams or the host.
CUDA4CPU_EXPORT bool expect_waiting_kernels();

namespace detail {

// Hidden, or g++ would make it a unique symbol, and its library could never be unloaded.
template <class> __attribute__((visibility("hidden"))) inline const bool kernels_may_wait = expect_waiting_kernels();

// A template, so that a program is marked only if it has a use of it.
template <Loop loop, class Mark = void> CUDA4CPU_INLINE constexpr void poll(Site site)
{
    if (__builtin_is_constant_evaluated()) return;
    (void)&kernels_may_wait<Mark>;
    count_turn(site, loop);
}

CUDA4CPU_INLINE constexpr void meet(Site site)
{
    if (!__builtin_is_constant_evaluated()) converge(site);
}

// Stands between the loads of an assignment and its store.
template <class T, std::enable_if_t<std::is_scalar_v<T>, int> = 0>
CUDA4CPU_INLINE constexpr T meet_with(T value, Site site)
{
    meet(site);
    return value;
}

template <class T, std::enable_if_t<!std::is_scalar_v<std::decay_t<T>>, int> = 0>
CUDA4CPU_INLINE constexpr T &&meet_with(T &&value, Site site)
{
    meet(site);
    return static_cast<T &&>(value);
}

} // namespace detail
} // namespace cuda4cpu
