// Allocation in the order of a stream, and memory pools.
#include "device/pools.h"
#include "device/call.h"

using namespace cuda4cpu::api;

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream)
{
    return call(__func__, [&] { return allocate_async(pointer, size, stream); });
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t size, cudaMemPool_t pool,
                                    cudaStream_t stream)
{
    return call(__func__, [&] { return allocate_from(pool, pointer, size, stream); });
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return call(__func__, [&] { return free_async(pointer, stream); });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *properties)
{
    return call(__func__, [&] { return create_pool(pool, properties); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t handle)
{
    return call(__func__, [&] { return destroy_pool(handle); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t handle, size_t keep)
{
    return call(__func__, [&] { return trim_pool(handle, keep); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value)
{
    return call(__func__, [&] { return set_pool_attribute(handle, attribute, value); });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value)
{
    return call(__func__, [&] { return get_pool_attribute(handle, attribute, value); });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t handle, const cudaMemAccessDesc *rights,
                                 size_t count)
{
    return call(__func__, [&] { return set_pool_access(handle, rights, count); });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *flags, cudaMemPool_t handle,
                                 cudaMemLocation *location)
{
    return call(__func__, [&] { return get_pool_access(flags, handle, location); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
    cudaMemLocation location = {cudaMemLocationTypeDevice, device};
    return call(__func__, [&] {
        return get_chosen_pool(pool, &location, cudaMemAllocationTypePinned,
                               &PoolChoice::by_default);
    });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
    cudaMemLocation location = {cudaMemLocationTypeDevice, device};
    return call(__func__, [&] {
        return get_chosen_pool(pool, &location, cudaMemAllocationTypePinned, &PoolChoice::current);
    });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    cudaMemLocation location = {cudaMemLocationTypeDevice, device};
    return call(__func__,
                [&] { return choose_pool(pool, &location, cudaMemAllocationTypePinned); });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t *pool, cudaMemLocation *location,
                                     cudaMemAllocationType type)
{
    return call(__func__,
                [&] { return get_chosen_pool(pool, location, type, &PoolChoice::by_default); });
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t *pool, cudaMemLocation *location,
                              cudaMemAllocationType type)
{
    return call(__func__,
                [&] { return get_chosen_pool(pool, location, type, &PoolChoice::current); });
}

cudaError_t cudaMemSetMemPool(cudaMemLocation *location, cudaMemAllocationType type,
                              cudaMemPool_t pool)
{
    return call(__func__, [&] { return choose_pool(pool, location, type); });
}
