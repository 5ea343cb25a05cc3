// What device functions do when the host calls them, which only <cuda4cpu/serial.h> allows. The
// caller is then the only thread of its block, so nothing waits.
#pragma once
#include "exec/warp_results.h"

namespace cuda4cpu {

// Ends the program unless direct calls are allowed.
__attribute__((cold)) void call_directly(Site site);

__attribute__((cold)) uint64_t warp_call_directly(uint32_t function, uint64_t value, Site site);

// Gives the calling thread's built-in variables the values of a direct call.
void reset_builtins();

} // namespace cuda4cpu
