// cuda::barrier, and cuda::memcpy_async.
#pragma once
#include <cuda4cpu/async_copies.h>
#include <cuda4cpu/cxx/atomic.h>
#include <cuda4cpu/cxx/timed.h>
#include <new>
#include <utility>

namespace cuda4cpu::cxx {

struct NoCompletion {};

// It takes no room unless there is a function.
template <class Function> struct Completion {
    Function function;
};
template <> struct Completion<NoCompletion> {
    Completion() = default;
    constexpr Completion(NoCompletion) {}
};

template <class Size> constexpr size_t promised_alignment = 1;
template <size_t bytes> constexpr size_t promised_alignment<cuda::aligned_size_t<bytes>> = bytes;

} // namespace cuda4cpu::cxx

namespace cuda {

template <thread_scope scope, class Function = cuda4cpu::cxx::NoCompletion>
class barrier : cuda4cpu::cxx::Completion<Function> {
    using Site = cuda4cpu::Site;
    static constexpr cuda4cpu::Scope reach = cuda4cpu::cxx::scope_for(scope);
    static constexpr bool completes = !std::is_same_v<Function, cuda4cpu::cxx::NoCompletion>;

public:
    using arrival_token = uint64_t;

    barrier() = default;
    barrier(const barrier &) = delete;
    CUDA4CPU_INLINE constexpr barrier(ptrdiff_t count, Function completion = Function())
        : cuda4cpu::cxx::Completion<Function>{std::move(completion)},
          phases_(cuda4cpu::Phases::expecting(count))
    {
    }

    CUDA4CPU_INLINE friend void init(barrier *place, ptrdiff_t count)
    {
        ::new (place) barrier(count);
    }
    CUDA4CPU_INLINE friend void init(barrier *place, ptrdiff_t count, Function completion)
    {
        ::new (place) barrier(count, std::move(completion));
    }

    static constexpr ptrdiff_t max() noexcept { return cuda4cpu::Phases::max_count; }

    CUDA4CPU_INLINE arrival_token arrive(ptrdiff_t count = 1, Site site = CUDA4CPU_HERE)
    {
        return arrive_as(cuda4cpu::Arrival::plain, count, site);
    }
    CUDA4CPU_INLINE void arrive_and_drop(Site site = CUDA4CPU_HERE)
    {
        arrive_as(cuda4cpu::Arrival::drop, 1, site);
    }
    CUDA4CPU_INLINE void arrive_and_wait(Site site = CUDA4CPU_HERE) { wait(arrive(1, site), site); }

    CUDA4CPU_INLINE void wait(arrival_token &&token, Site site = CUDA4CPU_HERE) const
    {
        wait_parity(cuda4cpu::Phases{token}.parity(), site);
    }
    CUDA4CPU_INLINE void wait_parity(bool parity, Site site = CUDA4CPU_HERE) const
    {
        cuda4cpu::pass<reach>(phases_, parity, site);
    }

    template <class Time>
    bool try_wait_parity_until(bool parity, const Time &deadline, Site site = CUDA4CPU_HERE) const
    {
        return cuda4cpu::cxx::try_until(
            deadline, [&] { return cuda4cpu::try_to_pass<reach>(phases_, parity, site); });
    }
    template <class Duration>
    bool try_wait_parity_for(bool parity, const Duration &duration, Site site = CUDA4CPU_HERE) const
    {
        return try_wait_parity_until(parity, cuda4cpu::cxx::after(duration), site);
    }
    template <class Time>
    bool try_wait_until(arrival_token &&token, const Time &deadline,
                        Site site = CUDA4CPU_HERE) const
    {
        return try_wait_parity_until(cuda4cpu::Phases{token}.parity(), deadline, site);
    }
    template <class Duration>
    bool try_wait_for(arrival_token &&token, const Duration &duration,
                      Site site = CUDA4CPU_HERE) const
    {
        return try_wait_parity_for(cuda4cpu::Phases{token}.parity(), duration, site);
    }

    // What a copy that is bound to it calls.
    CUDA4CPU_INLINE void __adopt_copies() { cuda4cpu::hand_copies_to(phases_, reach); }

private:
    CUDA4CPU_INLINE arrival_token arrive_as(unsigned how, ptrdiff_t count, Site site)
    {
        if (completes) how |= cuda4cpu::Arrival::hold;
        const cuda4cpu::Phases found = cuda4cpu::arrive_at<reach>(phases_, count, how, site);
        if constexpr (completes) {
            if (found.pending() == count) {
                this->function();
                cuda4cpu::end_phase(phases_, reach);
            }
        }
        return found.word;
    }

    cuda4cpu::Phases phases_;
};

namespace std {
template <class Function = cuda4cpu::cxx::NoCompletion>
using barrier = cuda::barrier<thread_scope_system, Function>;
}

namespace device {
inline uint64_t *barrier_native_handle(barrier<thread_scope_block> &handled)
{
    return reinterpret_cast<uint64_t *>(&handled);
}
} // namespace device

enum class async_contract_fulfillment { none, async };

// `Sync` is a barrier or a pipeline.
template <class Size, class Sync, class = decltype(&Sync::__adopt_copies)>
CUDA4CPU_INLINE async_contract_fulfillment memcpy_async(void *to, const void *from, Size size,
                                                        Sync &sync)
{
    cuda4cpu::copy_async(to, from, size, size, cuda4cpu::cxx::promised_alignment<Size>);
    sync.__adopt_copies();
    return async_contract_fulfillment::async;
}

template <class Group, class Size, class Sync, class = decltype(&Sync::__adopt_copies)>
CUDA4CPU_INLINE async_contract_fulfillment memcpy_async(const Group &group, void *to,
                                                        const void *from, Size size, Sync &sync)
{
    cuda4cpu::copy_share<cuda4cpu::cxx::promised_alignment<Size>>(group.thread_rank(), group.size(),
                                                                  to, from, size);
    sync.__adopt_copies();
    return async_contract_fulfillment::async;
}

} // namespace cuda
