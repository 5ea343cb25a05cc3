// The names and descriptions of the error codes.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

const char *error_name(cudaError_t code);
const char *error_text(cudaError_t code);

} // namespace cuda4cpu::api
