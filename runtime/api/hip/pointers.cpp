// What HIP can be asked about a pointer.
#include "device/pointers.h"
#include "device/call.h"
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *pointer)
{
    if (attributes) *attributes = {hipMemoryTypeUnregistered, hipInvalidDeviceId, {}, {}, 0, 0};
    return call(__func__, [&] {
        return with_allocation(pointer, [&](const Allocation &allocation) {
            return answer(attributes, attributes_of(allocation, const_cast<void *>(pointer)));
        });
    });
}

hipError_t hipPointerGetAttribute(void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer)
{
    return call(__func__, [&] { return get_pointer_attribute(value, attribute, pointer); });
}

hipError_t hipDrvPointerGetAttributes(unsigned count, hipPointer_attribute *attributes,
                                      void **values, hipDeviceptr_t pointer)
{
    return call(__func__, [&] {
        return with_allocation(pointer, [&](const Allocation &allocation) {
            TRY(valid_if(count && attributes && values));
            for (unsigned i = 0; i < count; ++i) {
                hipError_t error = read_attribute(values[i], attributes[i], allocation, pointer);
                // Among several attributes, a missing host pointer is only null.
                if (!values[i] || attributes[i] != HIP_POINTER_ATTRIBUTE_HOST_POINTER) TRY(error);
            }
            return hipSuccess;
        });
    });
}

hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
                                  hipDeviceptr_t pointer)
{
    return call(__func__, [&] { return set_pointer_attribute(value, attribute, pointer); });
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *start, size_t *size, hipDeviceptr_t pointer)
{
    return call(__func__, [&] { return get_address_range(start, size, pointer); });
}

hipError_t hipMemPtrGetInfo(void *pointer, size_t *size)
{
    return call(__func__, [&] {
        return with_allocation(
            pointer, [&](const Allocation &allocation) { return answer(size, allocation.size); });
    });
}
