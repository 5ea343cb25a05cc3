// malloc and free, as a device source calls them.
#pragma once
#include <cstddef>
#include <cuda_runtime_api.h>

extern "C" {
// In a kernel these use the device's heap. On the host they are libc's.
CUDA4CPU_EXPORT void *cuda4cpu_malloc(size_t size);
CUDA4CPU_EXPORT void *cuda4cpu_new(size_t size);
CUDA4CPU_EXPORT void cuda4cpu_free(void *pointer);
}

namespace cuda4cpu::api {

// cudaMalloc and cudaFree in a kernel.
cudaError_t allocate_on_heap(void **pointer, size_t size);
cudaError_t free_on_heap(void *pointer);

// From then on the heap's size is fixed.
bool heap_has_been_used();
void reset_heap();

} // namespace cuda4cpu::api
