#include "exec/direct_calls.h"
#include "exec/worker.h"
#include <atomic>

namespace cuda4cpu {
namespace {
std::atomic<bool> allowed;
}

CUDA4CPU_EXPORT void allow_direct_calls() { allowed = true; }

void call_directly(Site site)
{
    if (!allowed) refuse_on_host(site);
}

uint64_t warp_call_directly(uint32_t function, uint64_t value, Site site)
{
    call_directly(site);
    WarpCall call;
    call.set(function, value);
    uint64_t result = 0;
    compute_warp_results(lane_bit(0), &call, &result);
    return result;
}

void reset_builtins()
{
    threadIdx = blockIdx = {0, 0, 0};
    blockDim = gridDim = {1, 1, 1};
}

} // namespace cuda4cpu
