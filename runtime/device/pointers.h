// What the driver API and HIP can be asked about a pointer. Both number the attributes alike.
#pragma once
#include "device/allocations.h"
#include <hip/detail/types.h>

namespace cuda4cpu::api {

// Runs action(the allocation that holds the pointer).
template <class Action> cudaError_t with_allocation(const void *pointer, Action action)
{
    Allocation *allocation = allocation_around(pointer);
    return allocation ? action(*allocation) : cudaErrorInvalidValue;
}

hipPointerAttribute_t attributes_of(const Allocation &allocation, void *pointer);
cudaError_t read_attribute(void *value, hipPointer_attribute attribute,
                           const Allocation &allocation, void *pointer);

cudaError_t get_pointer_attribute(void *value, hipPointer_attribute attribute, void *pointer);
cudaError_t set_pointer_attribute(const void *value, hipPointer_attribute attribute, void *pointer);
cudaError_t get_address_range(void **start, size_t *size, void *pointer);

} // namespace cuda4cpu::api
