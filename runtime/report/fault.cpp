#include "report/fault.h"
#include <cuda4cpu/phases.h>

namespace cuda4cpu {

Fault Fault::of_waits(Defect what, const debug::Worker &worker, uint64_t unstarted_blocks)
{
    Fault fault = {what, worker};
    fault.unstarted_blocks = unstarted_blocks;
    return fault;
}

Fault Fault::of_assertion(const debug::Worker &worker, Site site, const char *function,
                          const char *condition)
{
    return {Defect::assertion, worker, site, function, condition};
}

Fault Fault::of_trap(const debug::Worker &worker, Site site)
{
    return {Defect::trap, worker, site};
}

Fault Fault::of_texture(const debug::Worker &worker, Site site, FindingKind kind,
                        const char *message)
{
    Fault fault = {Defect::texture, worker, site};
    fault.kind = kind;
    fault.message = message;
    return fault;
}

Wait wait_of(const debug::Fiber &thread)
{
    using debug::FiberState;
    Wait wait = {thread.state, thread.site};
    if (thread.state == FiberState::at_warp_function) wait.lanes = thread.warp_mask;
    if (thread.state == FiberState::at_tile_function) wait.tile_size = thread.warp_mask;
    if (thread.state == FiberState::at_phase) {
        const Phases barrier = *reinterpret_cast<const Phases *>(thread.warp_mask);
        wait.lacking = barrier.pending();
        wait.expected = barrier.expected();
    }
    return wait;
}

} // namespace cuda4cpu
