#include "device/virtual_memory.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/properties.h"
#include "device/queue.h"
#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace cuda4cpu::api {
namespace {

constexpr size_t granularity = size_t(2) << 20; // as on NVIDIA's GPUs

struct Physical {
    off_t offset; // in the file
    size_t size;
    hipMemAllocationProp properties;
    unsigned references = 1, mappings = 0;
};

struct State {
    int file = -1;
    off_t file_size = 0; // it only grows; what is released becomes a hole
    ptrdiff_t physical_minus_mapped = 0;
    Handles<PhysicalHandle, Physical> physical;
    Map<char *, size_t> reservations;
    Map<void *, PhysicalHandle> mappings;
};

bool is_granular(const void *start, size_t size)
{
    const auto address = reinterpret_cast<uintptr_t>(start);
    return size && size <= ~address && (address | size) % granularity == 0;
}

cudaError_t check(const cudaMemLocation *location)
{
    TRY(valid_if(location && location->type == cudaMemLocationTypeDevice));
    return check_device(location->id);
}

cudaError_t check(const hipMemAllocationProp *properties)
{
    TRY(valid_if(properties && properties->type == cudaMemAllocationTypePinned));
    return check(&properties->location);
}

Physical *referenced(PhysicalHandle handle)
{
    Physical *physical = the<State>().physical.find(handle);
    return physical && physical->references ? physical : nullptr;
}

Allocation *mapping_around(const void *address)
{
    Allocation *allocation = allocation_around(address);
    return allocation && allocation->is_mapping ? allocation : nullptr;
}

char *end_of(const Allocation &mapping)
{
    return static_cast<char *>(mapping.address) + mapping.size;
}

// The mappings that make up exactly this range.
cudaError_t find_mappings(void *start, size_t size, Vector<Allocation *> &found)
{
    TRY(valid_if(is_granular(start, size)));
    for (char *next = static_cast<char *>(start), *end = next + size; next != end;) {
        Allocation *mapping = mapping_around(next);
        TRY(valid_if(mapping && mapping->address == next && end_of(*mapping) <= end));
        found.push_back(mapping);
        next = end_of(*mapping);
    }
    return cudaSuccess;
}

// Addresses with nothing behind them, or null.
char *map_nothing(void *address, size_t size, int flags)
{
    flags |= MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *start = mmap(address, size, PROT_NONE, flags, -1, 0);
    return start == MAP_FAILED ? nullptr : static_cast<char *>(start);
}

char *reserve(size_t size, size_t alignment, void *wanted)
{
    if (char *start = wanted ? map_nothing(wanted, size, 0) : nullptr) {
        if (start == wanted) return start;
        munmap(start, size);
    }
    char *wide = size <= ~alignment ? map_nothing(nullptr, size + alignment, 0) : nullptr;
    if (!wide) return nullptr;
    const size_t before = -reinterpret_cast<uintptr_t>(wide) % alignment;
    if (before) munmap(wide, before);
    munmap(wide + before + size, alignment - before);
    return wide + before;
}

bool is_reserved(char *start, size_t size)
{
    auto &reservations = the<State>().reservations;
    // A program that grows a buffer may map across two reservations that touch.
    for (char *end = start + size; start < end;) {
        auto after = reservations.upper_bound(start);
        if (after == reservations.begin()) return false;
        auto &[first, length] = *std::prev(after);
        if (first + length <= start) return false;
        start = first + length;
    }
    return true;
}

cudaError_t create(PhysicalHandle *handle, size_t size, const hipMemAllocationProp &properties)
{
    State &state = the<State>();
    if (size > free_device_memory()) return cudaErrorMemoryAllocation;
    if (state.file < 0) state.file = memfd_create("cuda4cpu", MFD_CLOEXEC);
    if (ftruncate(state.file, state.file_size + off_t(size))) return cudaErrorMemoryAllocation;
    *handle = state.physical.add({state.file_size, size, properties});
    state.file_size += off_t(size);
    state.physical_minus_mapped += ptrdiff_t(size);
    return cudaSuccess;
}

void free_if_unused(PhysicalHandle handle)
{
    State &state = the<State>();
    const Physical &physical = *state.physical.find(handle);
    if (physical.references || physical.mappings) return;
    fallocate(state.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, physical.offset,
              off_t(physical.size));
    state.physical_minus_mapped -= ptrdiff_t(physical.size);
    state.physical.remove(handle);
}

cudaError_t map(void *start, size_t size, PhysicalHandle handle)
{
    State &state = the<State>();
    Physical *physical = referenced(handle);
    TRY(valid_if(physical && size <= physical->size && is_granular(start, size)));
    TRY(valid_if(is_reserved(static_cast<char *>(start), size) &&
                 !allocation_overlapping(start, size)));
    if (mmap(start, size, PROT_NONE, MAP_SHARED | MAP_FIXED, state.file, physical->offset) != start)
        return cudaErrorMemoryAllocation;
    Allocation &mapping = list_memory(start, size, MemoryKind::device, current_call.function);
    mapping.is_mapping = true;
    note_call_stack(mapping);
    state.mappings[start] = handle;
    state.physical_minus_mapped -= ptrdiff_t(size);
    ++physical->mappings;
    return cudaSuccess;
}

void unmap(Allocation &mapping)
{
    State &state = the<State>();
    void *const start = mapping.address;
    const size_t size = mapping.size;
    const PhysicalHandle handle = state.mappings.extract(start).mapped();
    release(mapping);
    map_nothing(start, size, MAP_FIXED);
    state.physical_minus_mapped += ptrdiff_t(size);
    --state.physical.find(handle)->mappings;
    free_if_unused(handle);
}

} // namespace

bool mappings_allow(const void *start, size_t size, bool writing)
{
    const unsigned needed = writing ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtRead;
    while (const Allocation *mapping = mapping_around(start)) {
        if (needed & ~mapping->flags) return false;
        if (mapping->holds(start, size)) return true;
        size -= mapping->size - mapping->offset_of(start);
        start = end_of(*mapping);
    }
    return false;
}

ptrdiff_t physical_minus_mapped_bytes() { return the<State>().physical_minus_mapped; }

cudaError_t get_granularity(size_t *size, const hipMemAllocationProp *properties,
                            hipMemAllocationGranularity_flags which)
{
    TRY(check(properties));
    TRY(valid_if(unsigned(which) <= hipMemAllocationGranularityRecommended));
    return answer(size, granularity);
}

cudaError_t create_physical(PhysicalHandle *handle, size_t size,
                            const hipMemAllocationProp *properties, unsigned long long flags)
{
    TRY(check(properties));
    TRY(valid_if(handle && !flags && is_granular(nullptr, size)));
    return create(handle, size, *properties);
}

cudaError_t release_physical(PhysicalHandle handle)
{
    TRY(valid_if(referenced(handle)));
    --referenced(handle)->references;
    free_if_unused(handle);
    return cudaSuccess;
}

cudaError_t retain_physical(PhysicalHandle *handle, void *pointer)
{
    const Allocation *mapping = mapping_around(pointer);
    TRY(valid_if(handle && mapping));
    *handle = the<State>().mappings[mapping->address];
    ++the<State>().physical.find(*handle)->references;
    return cudaSuccess;
}

cudaError_t get_physical_properties(hipMemAllocationProp *properties, PhysicalHandle handle)
{
    const Physical *physical = referenced(handle);
    return physical ? answer(properties, physical->properties) : cudaErrorInvalidValue;
}

cudaError_t reserve_addresses(void **pointer, size_t size, size_t alignment, void *wanted,
                              unsigned long long flags)
{
    TRY(valid_if(pointer && !flags && is_granular(wanted, size) && !(alignment & (alignment - 1))));
    alignment = std::max(alignment, granularity);
    const bool suits = reinterpret_cast<uintptr_t>(wanted) % alignment == 0;
    char *start = reserve(size, alignment, suits ? wanted : nullptr);
    if (!start) return cudaErrorMemoryAllocation;
    the<State>().reservations[start] = size;
    return answer(pointer, start);
}

cudaError_t free_addresses(void *pointer, size_t size)
{
    auto &reservations = the<State>().reservations;
    auto found = reservations.find(static_cast<char *>(pointer));
    TRY(valid_if(found != reservations.end() && found->second == size &&
                 !allocation_overlapping(pointer, size)));
    reservations.erase(found);
    munmap(pointer, size);
    return cudaSuccess;
}

cudaError_t map_physical(void *pointer, size_t size, size_t offset, PhysicalHandle handle,
                         unsigned long long flags)
{
    TRY(valid_if(!offset && !flags)); // HIP and CUDA reserve both
    return map(pointer, size, handle);
}

cudaError_t unmap_range(void *pointer, size_t size)
{
    TRY(wait_for_device());
    Vector<Allocation *> mappings;
    TRY(find_mappings(pointer, size, mappings));
    for (Allocation *mapping : mappings) unmap(*mapping);
    return cudaSuccess;
}

cudaError_t set_mapping_access(void *pointer, size_t size, const cudaMemAccessDesc *rights,
                               size_t count)
{
    TRY(valid_if(rights && count));
    for (size_t i = 0; i < count; ++i) TRY(check(&rights[i].location));
    const unsigned access = rights[count - 1].flags;
    const bool writes = access == cudaMemAccessFlagsProtReadWrite;
    TRY(valid_if(writes || access <= cudaMemAccessFlagsProtRead));
    Vector<Allocation *> mappings;
    TRY(find_mappings(pointer, size, mappings));
    if (mprotect(pointer, size, (access ? PROT_READ : 0) | (writes ? PROT_WRITE : 0)))
        return cudaErrorMemoryAllocation;
    for (Allocation *mapping : mappings) mapping->flags = access;
    return cudaSuccess;
}

cudaError_t get_mapping_access(unsigned long long *flags, const cudaMemLocation *location,
                               void *pointer)
{
    TRY(check(location));
    const Allocation *mapping = mapping_around(pointer);
    return mapping ? answer(flags, mapping->flags) : cudaErrorInvalidValue;
}

} // namespace cuda4cpu::api
