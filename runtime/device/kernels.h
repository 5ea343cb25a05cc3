// The kernels that the program's sources have listed, and their attributes.
#pragma once
#include <cuda4cpu/tables.h>
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

void list_kernel(ListedKernel &row);
void unlist_kernel(const ListedKernel &row);

// Finds the kernel behind a function pointer of the program.
cudaError_t describe(const void *function, debug::Kernel &kernel);

// Completes the record of a kernel that is in no table, as it was compiled as plain C++.
debug::Kernel without_tables(debug::Kernel kernel);

cudaFuncAttributes attributes_of(const debug::Kernel &kernel);
cudaError_t set_attribute(const debug::Kernel &kernel, cudaFuncAttribute attribute, int value);

// The size of the first `count` parameters, each at its alignment.
size_t parameter_bytes(const debug::Kernel &kernel, size_t count);

void reset_kernels();

} // namespace cuda4cpu::api
