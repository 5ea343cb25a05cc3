// __device__, __constant__ and __managed__ variables.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

// How many bytes from here may belong to a variable that the program could not list.
size_t unlisted_variable_bytes(const void *address);

// Checks that this is a variable, with `size` bytes at `offset`.
cudaError_t check_symbol(const void *symbol, size_t offset, size_t size);

// Gives each variable its initial value again.
void restore_variables();

} // namespace cuda4cpu::api
