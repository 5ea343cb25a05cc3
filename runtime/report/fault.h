// The record of a fault that every build notices. text.h writes it for a person, and json.h for
// cuda4cpu-check. It points into the worker's block, so it is written before that block goes on.
#pragma once
#include "report/defects.h"
#include <cuda4cpu/debug_abi.h>

namespace cuda4cpu {

struct Fault {
    Defect what;
    const debug::Worker &worker; // its block has the fault

    // Of a fault in the running thread.
    Site site = {};
    const char *function = "", *condition = ""; // of an assertion
    FindingKind kind = {};                      // of a texture's fault
    const char *message = "";                   // likewise

    // Of a deadlock or a long wait: the blocks that cannot start until a resident one ends.
    uint64_t unstarted_blocks = 0;

    // A fault in how the block's threads wait. Each thread's Wait says the rest.
    static Fault of_waits(Defect what, const debug::Worker &worker, uint64_t unstarted_blocks = 0);
    static Fault of_assertion(const debug::Worker &worker, Site site, const char *function,
                              const char *condition);
    static Fault of_trap(const debug::Worker &worker, Site site);
    static Fault of_texture(const debug::Worker &worker, Site site, FindingKind kind,
                            const char *message);
};

// What a parked thread waits for. A member that is not about its state is 0.
struct Wait {
    debug::FiberState state;
    Site site;
    uint64_t lanes = 0;                 // at_warp_function: those that it named
    uint64_t tile_size = 0;             // at_tile_function
    uint32_t lacking = 0, expected = 0; // at_phase: arrivals
};

Wait wait_of(const debug::Fiber &thread);

} // namespace cuda4cpu
