// What HIP can be asked about a pointer.
#include "api/allocations.h"
#include "api/call.h"
#include "api/hip/contexts.h"
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

hipPointerAttribute_t attributes_of(const Allocation &allocation, void *pointer)
{
    if (allocation.is_managed()) return {hipMemoryTypeManaged, 0, pointer, pointer, true, 0};
    if (allocation.is_host())
        return {hipMemoryTypeHost, 0, pointer, pointer, false, allocation.flags};
    return {hipMemoryTypeDevice, 0, pointer, nullptr, false, 0};
}

template <class T> hipError_t store(void *value, T known)
{
    return answer(static_cast<T *>(value), known);
}

hipError_t get(void *value, hipPointer_attribute attribute, const Allocation &allocation,
               void *pointer)
{
    const hipPointerAttribute_t all = attributes_of(allocation, pointer);
    switch (attribute) {
    case HIP_POINTER_ATTRIBUTE_CONTEXT:
        return store(value, primary_context());
    case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
        return store(value, all.type);
    case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
        return store(value, all.devicePointer);
    case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
        TRY(store(value, all.hostPointer));
        return valid_if(all.hostPointer);
    case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
        return store<unsigned>(value, allocation.syncs_memory_operations);
    case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
        return store<unsigned>(value, all.isManaged);
    case HIP_POINTER_ATTRIBUTE_MAPPED:
        return store<unsigned>(value, true);
    case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
        return store(value, allocation.id);
    case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return store(value, all.device);
    case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return store(value, allocation.address);
    case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
        return store(value, allocation.size);
    case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
        return store<unsigned>(value, allocation.is_mapping ? allocation.flags
                                                            : +hipMemAccessFlagsProtReadWrite);
    case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return store(value, allocation.pool);
    case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
    case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
    case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
        return hipErrorNotSupported;
    }
    return hipErrorInvalidValue;
}

// Runs body(the allocation that holds the pointer).
template <class Body>
CUDA4CPU_INLINE hipError_t about(const char *function, const void *pointer, Body body,
                                 hipError_t if_unknown = hipErrorInvalidValue)
{
    return call(function, [&] {
        Allocation *allocation = allocation_around(pointer);
        return allocation ? body(*allocation) : if_unknown;
    });
}

} // namespace
} // namespace cuda4cpu::api

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer)
{
    if (attributes) *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId, {}, {}, 0, 0};
    return about(__func__, pointer, [&](const Allocation &allocation) {
        return answer(attributes, attributes_of(allocation, const_cast<void *>(pointer)));
    });
}

hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer)
{
    return about(__func__, pointer, [&](const Allocation &allocation) {
        return get(value, attribute, allocation, pointer);
    });
}

hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes,
                                      void **values, hipDeviceptr_t pointer)
{
    return about(__func__, pointer, [&](const Allocation &allocation) {
        TRY(valid_if(count && attributes && values));
        for (unsigned i = 0; i < count; ++i) {
            hipError_t error = get(values[i], attributes[i], allocation, pointer);
            // Among several attributes, a missing host pointer is only null.
            if (!values[i] || attributes[i] != HIP_POINTER_ATTRIBUTE_HOST_POINTER) TRY(error);
        }
        return hipSuccess;
    });
}

hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer)
{
    return about(__func__, pointer, [&](Allocation &allocation) {
        TRY(valid_if(value && attribute == HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS));
        allocation.syncs_memory_operations = *static_cast<const unsigned *>(value);
        return hipSuccess;
    });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer)
{
    auto tell = [&](const Allocation &allocation) {
        if (start) *start = allocation.address;
        if (size) *size = allocation.size;
        return hipSuccess;
    };
    return about(__func__, pointer, tell, hipErrorNotFound);
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size)
{
    return about(__func__, pointer,
                 [&](const Allocation &allocation) { return answer(size, allocation.size); });
}
