// Virtual memory management.
#include "device/virtual_memory.h"
#include "device/call.h"
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

hipError_t hipMemGetAllocationGranularity(size_t *size, const hipMemAllocationProp *properties,
                                          hipMemAllocationGranularity_flags which)
{
    return call(__func__, [&] { return get_granularity(size, properties, which); });
}

hipError_t hipMemCreate(PhysicalHandle *handle, size_t size, const hipMemAllocationProp *properties,
                        unsigned long long flags)
{
    return call(__func__, [&] { return create_physical(handle, size, properties, flags); });
}

hipError_t hipMemRelease(PhysicalHandle handle)
{
    return call(__func__, [&] { return release_physical(handle); });
}

hipError_t hipMemRetainAllocationHandle(PhysicalHandle *handle, void *pointer)
{
    return call(__func__, [&] { return retain_physical(handle, pointer); });
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *properties,
                                                   PhysicalHandle handle)
{
    return call(__func__, [&] { return get_physical_properties(properties, handle); });
}

hipError_t hipMemAddressReserve(void **pointer, size_t size, size_t alignment, void *wanted,
                                unsigned long long flags)
{
    return call(__func__,
                [&] { return reserve_addresses(pointer, size, alignment, wanted, flags); });
}

hipError_t hipMemAddressFree(void *pointer, size_t size)
{
    return call(__func__, [&] { return free_addresses(pointer, size); });
}

hipError_t hipMemMap(void *pointer, size_t size, size_t offset, PhysicalHandle handle,
                     unsigned long long flags)
{
    return call(__func__, [&] { return map_physical(pointer, size, offset, handle, flags); });
}

hipError_t hipMemUnmap(void *pointer, size_t size)
{
    return call(__func__, [&] { return unmap_range(pointer, size); });
}

hipError_t hipMemSetAccess(void *pointer, size_t size, const hipMemAccessDesc *rights, size_t count)
{
    return call(__func__, [&] { return set_mapping_access(pointer, size, rights, count); });
}

hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *pointer)
{
    return call(__func__, [&] { return get_mapping_access(flags, location, pointer); });
}
