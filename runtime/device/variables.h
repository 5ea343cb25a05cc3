// __device__, __constant__ and __managed__ variables.
#pragma once
#include <cuda4cpu/tables.h>
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

void list_variable(const ListedVariable &row);
void unlist_variable(const ListedVariable &row);

// Checks that this is a variable's shadow, with `size` bytes at `offset`. Then it makes `symbol`
// the variable's address.
cudaError_t check_symbol(const void *&symbol, size_t offset, size_t size);

// Gives each variable its initial value again.
void restore_variables();

} // namespace cuda4cpu::api
