// A kernel's attributes.
#pragma once
#include <cuda4cpu/debug_abi.h>
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

cudaFuncAttributes attributes_of(const debug::Kernel &kernel);

// The size of the first `count` parameters, each at its alignment.
size_t parameter_bytes(const debug::Kernel &kernel, size_t count);

void reset_kernels();

} // namespace cuda4cpu::api
