// The C functions for a barrier in shared memory that threads arrive at and wait for in two steps.
#pragma once
#include <cuda4cpu/phases.h>

typedef uint64_t __mbarrier_t;
typedef uint64_t __mbarrier_token_t;

namespace cuda4cpu {
CUDA4CPU_INLINE Phases &phases_of(__mbarrier_t *barrier)
{
    return *reinterpret_cast<Phases *>(barrier);
}
} // namespace cuda4cpu

CUDA4CPU_INLINE uint32_t __mbarrier_maximum_count() { return cuda4cpu::Phases::max_count; }

CUDA4CPU_INLINE void __mbarrier_init(__mbarrier_t *barrier, uint32_t count)
{
    *barrier = cuda4cpu::Phases::expecting(count).word;
}

CUDA4CPU_INLINE void __mbarrier_inval(__mbarrier_t *barrier) { *barrier = 0; }

CUDA4CPU_INLINE uint32_t __mbarrier_token_pending_count(__mbarrier_token_t token)
{
    return cuda4cpu::Phases{token}.pending();
}

#define CUDA4CPU_ARRIVAL(name, how)                                                                \
    CUDA4CPU_INLINE __mbarrier_token_t name(__mbarrier_t *barrier,                                 \
                                            cuda4cpu::Site site = CUDA4CPU_HERE)                   \
    {                                                                                              \
        return cuda4cpu::arrive_at<cuda4cpu::Scope::block>(cuda4cpu::phases_of(barrier), 1,        \
                                                           cuda4cpu::Arrival::how, site)           \
            .word;                                                                                 \
    }
CUDA4CPU_ARRIVAL(__mbarrier_arrive, plain)
CUDA4CPU_ARRIVAL(__mbarrier_arrive_and_drop, drop)
#undef CUDA4CPU_ARRIVAL

#define CUDA4CPU_TEST(name, parity, ...)                                                           \
    CUDA4CPU_INLINE bool name(__mbarrier_t *barrier, __VA_ARGS__,                                  \
                              cuda4cpu::Site site = CUDA4CPU_HERE)                                 \
    {                                                                                              \
        return cuda4cpu::try_to_pass<cuda4cpu::Scope::block>(cuda4cpu::phases_of(barrier), parity, \
                                                             site);                                \
    }
CUDA4CPU_TEST(__mbarrier_test_wait, cuda4cpu::Phases{token}.parity(), __mbarrier_token_t token)
CUDA4CPU_TEST(__mbarrier_try_wait, cuda4cpu::Phases{token}.parity(), __mbarrier_token_t token,
              uint32_t)
CUDA4CPU_TEST(__mbarrier_test_wait_parity, parity, bool parity)
CUDA4CPU_TEST(__mbarrier_try_wait_parity, parity, bool parity, uint32_t)
#undef CUDA4CPU_TEST
