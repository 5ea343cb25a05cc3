// Memory pools. A pool only keeps the books: each allocation is its own block of the host's heap,
// freed at once, so that the sanitizers see a use after cudaFreeAsync.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

void return_to_pool(cudaMemPool_t pool, size_t size);

// At a host wait, each pool gives up what it holds beyond its release threshold.
void trim_pools();

void reset_pools();

// The first takes from the device's current pool.
cudaError_t allocate_async(void **pointer, size_t size, cudaStream_t stream);
cudaError_t free_async(void *pointer, cudaStream_t stream);

cudaError_t allocate_from(cudaMemPool_t handle, void **pointer, size_t size, cudaStream_t stream);

cudaError_t create_pool(cudaMemPool_t *pool, const cudaMemPoolProps *properties);
cudaError_t trim_pool(cudaMemPool_t handle, size_t keep);
// The pool's allocations stay valid until they are freed.
cudaError_t destroy_pool(cudaMemPool_t handle);

cudaError_t set_pool_attribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value);
cudaError_t get_pool_attribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value);
cudaError_t set_pool_access(cudaMemPool_t handle, const cudaMemAccessDesc *rights, size_t count);
cudaError_t get_pool_access(cudaMemAccessFlags *flags, cudaMemPool_t handle,
                            cudaMemLocation *location);

// The pools that serve one kind of memory.
struct PoolChoice {
    cudaMemPool_t by_default, current;
};

cudaError_t get_chosen_pool(cudaMemPool_t *pool, const cudaMemLocation *location,
                            cudaMemAllocationType type, cudaMemPool_t PoolChoice::*which);
cudaError_t choose_pool(cudaMemPool_t handle, const cudaMemLocation *location,
                        cudaMemAllocationType type);

} // namespace cuda4cpu::api
