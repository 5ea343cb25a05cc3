// Virtual memory management: address ranges, and physical memory that is mapped into them.
//
// Physical memory is a part of one file in memory, so that it can appear at several addresses. Each
// mapping is an allocation, and the host's page protection enforces its access rights.
#pragma once
#include <cstddef>
#include <hip/detail/types.h>

namespace cuda4cpu::api {

// The runtime API has no types for this. HIP's have the layouts of the driver API's.
using PhysicalHandle = hipMemGenericAllocationHandle_t;

// Whether mappings that the device may read, or also write, cover the range. It may span several.
bool mappings_allow(const void *start, size_t size, bool writing);

// What to add to the sum of the allocations, in which physical memory counts once per mapping.
ptrdiff_t physical_minus_mapped_bytes();

// Physical memory.
cudaError_t get_granularity(size_t *size, const hipMemAllocationProp *properties,
                            hipMemAllocationGranularity_flags which);
cudaError_t create_physical(PhysicalHandle *handle, size_t size,
                            const hipMemAllocationProp *properties, unsigned long long flags);
cudaError_t release_physical(PhysicalHandle handle);
cudaError_t retain_physical(PhysicalHandle *handle, void *pointer);
cudaError_t get_physical_properties(hipMemAllocationProp *properties, PhysicalHandle handle);

// Address ranges.
cudaError_t reserve_addresses(void **pointer, size_t size, size_t alignment, void *wanted,
                              unsigned long long flags);
cudaError_t free_addresses(void *pointer, size_t size);

// Mappings.
cudaError_t map_physical(void *pointer, size_t size, size_t offset, PhysicalHandle handle,
                         unsigned long long flags);
cudaError_t unmap_range(void *pointer, size_t size);
cudaError_t set_mapping_access(void *pointer, size_t size, const cudaMemAccessDesc *rights,
                               size_t count);
cudaError_t get_mapping_access(unsigned long long *flags, const cudaMemLocation *location,
                               void *pointer);

} // namespace cuda4cpu::api
