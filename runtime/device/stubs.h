// The two ways into a kernel's stub: a launch with <<<>>>, and asking which kernel it is.
#pragma once
#include <cuda4cpu/debug_abi.h>
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

// Finds the kernel behind a function pointer of the program. Gives up the lock meanwhile.
cudaError_t describe(const void *function, debug::Kernel &kernel);

} // namespace cuda4cpu::api
