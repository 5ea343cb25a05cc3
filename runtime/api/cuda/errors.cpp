// The last error, and the words for an error.
#include "device/call.h"
#include "device/error_text.h"

using namespace cuda4cpu::api;

cudaError_t cudaGetLastError() { return fetch_last_error(true); }

cudaError_t cudaPeekAtLastError() { return fetch_last_error(false); }

const char *cudaGetErrorName(cudaError_t code) { return error_name(code); }

const char *cudaGetErrorString(cudaError_t code) { return error_text(code); }
