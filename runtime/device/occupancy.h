// How many blocks of a kernel fit on a multiprocessor, by threads, blocks and shared memory.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

int resident_blocks(const cudaFuncAttributes &kernel, int block_size, size_t dynamic_shared);

// A block gets its shared memory in multiples of this.
size_t shared_unit();

} // namespace cuda4cpu::api
