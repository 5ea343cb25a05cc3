// cuda::counting_semaphore and cuda::latch.
#pragma once
#include <cuda4cpu/cxx/atomic.h>
#include <cuda4cpu/cxx/timed.h>

namespace cuda {

template <thread_scope scope, ptrdiff_t most = __INT_MAX__> class counting_semaphore {
public:
    constexpr counting_semaphore(ptrdiff_t count = 0) noexcept : count_(count) {}
    static constexpr ptrdiff_t max() noexcept { return most; }

    CUDA4CPU_INLINE void release(ptrdiff_t count = 1) { count_.fetch_add(count); }

    CUDA4CPU_INLINE bool try_acquire(cuda4cpu::Site site = CUDA4CPU_HERE)
    {
        for (ptrdiff_t seen = count_.load(); seen > 0;)
            if (count_.compare_exchange_strong(seen, seen - 1, memory_order_acquire)) return true;
        cuda4cpu::spin(site);
        return false;
    }

    CUDA4CPU_INLINE void acquire(cuda4cpu::Site site = CUDA4CPU_HERE)
    {
        while (!try_acquire(site)) {
        }
    }

    template <class Time>
    bool try_acquire_until(const Time &deadline, cuda4cpu::Site site = CUDA4CPU_HERE)
    {
        return cuda4cpu::cxx::try_until(deadline, [&] { return try_acquire(site); });
    }
    template <class Duration>
    bool try_acquire_for(const Duration &duration, cuda4cpu::Site site = CUDA4CPU_HERE)
    {
        return try_acquire_until(cuda4cpu::cxx::after(duration), site);
    }

private:
    atomic<ptrdiff_t, scope> count_;
};

template <thread_scope scope> using binary_semaphore = counting_semaphore<scope, 1>;

template <thread_scope scope> class latch {
public:
    constexpr latch(ptrdiff_t count) : count_(count) {}
    static constexpr ptrdiff_t max() noexcept { return __PTRDIFF_MAX__; }

    CUDA4CPU_INLINE void count_down(ptrdiff_t count = 1) { count_.fetch_sub(count); }

    CUDA4CPU_INLINE bool try_wait(cuda4cpu::Site site = CUDA4CPU_HERE) const
    {
        return count_.load() == 0 || (cuda4cpu::spin(site), false);
    }

    CUDA4CPU_INLINE void wait(cuda4cpu::Site site = CUDA4CPU_HERE) const
    {
        while (!try_wait(site)) {
        }
    }

    CUDA4CPU_INLINE void arrive_and_wait(ptrdiff_t count = 1, cuda4cpu::Site site = CUDA4CPU_HERE)
    {
        count_down(count);
        wait(site);
    }

private:
    atomic<ptrdiff_t, scope> count_;
};

namespace std {
template <ptrdiff_t most = __INT_MAX__>
using counting_semaphore = cuda::counting_semaphore<thread_scope_system, most>;
using binary_semaphore = counting_semaphore<1>;
using latch = cuda::latch<thread_scope_system>;
} // namespace std

} // namespace cuda
