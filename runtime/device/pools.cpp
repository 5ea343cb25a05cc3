#include "device/pools.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/graph_memory.h"
#include "device/locations.h"
#include "device/queue.h"
#include <algorithm>
#include <utility>

namespace cuda4cpu::api {
namespace {

struct Pool {
    MemoryKind kind;
    size_t max_size = 0; // none if 0
    cudaMemAccessFlags device_access =
        kind == MemoryKind::pinned ? cudaMemAccessFlagsProtNone : cudaMemAccessFlagsProtReadWrite;
    int reuse[3] = {1, 1, 1};
    uint64_t release_threshold = 0, reserved = 0, reserved_high = 0, used = 0, used_high = 0;

    void trim(uint64_t keep) { reserved = std::clamp(keep, used, reserved); }
};

struct Pools {
    Handles<cudaMemPool_t, Pool> all;
    Map<MemoryKind, PoolChoice> choices;
};

PoolChoice &choice_for(MemoryKind kind)
{
    PoolChoice &choice = the<Pools>().choices[kind];
    if (!choice.by_default) choice.current = choice.by_default = the<Pools>().all.add({kind});
    return choice;
}

template <class Action> cudaError_t with_pool(cudaMemPool_t handle, Action action)
{
    Pool *pool = the<Pools>().all.find(handle);
    return pool ? action(*pool) : cudaErrorInvalidValue;
}

cudaError_t find_kind(const cudaMemLocation *location, cudaMemAllocationType type, MemoryKind &kind)
{
    TRY(valid_if(location && location->type != cudaMemLocationTypeHostNumaCurrent));
    if (type == cudaMemAllocationTypeManaged) {
        kind = MemoryKind::managed;
        return location->type == cudaMemLocationTypeNone ? cudaSuccess : check_location(*location);
    }
    TRY(valid_if(type == cudaMemAllocationTypePinned));
    kind = location->type == cudaMemLocationTypeDevice ? MemoryKind::device : MemoryKind::pinned;
    return check_location(*location);
}

int *switch_of(Pool &pool, cudaMemPoolAttr attribute)
{
    unsigned index = unsigned(attribute) - cudaMemPoolReuseFollowEventDependencies;
    return index < std::size(pool.reuse) ? &pool.reuse[index] : nullptr;
}

cudaError_t get_attribute(Pool &pool, cudaMemPoolAttr attribute, void *value)
{
    if (int *setting = switch_of(pool, attribute))
        return answer(static_cast<int *>(value), *setting);
    auto *bytes = static_cast<uint64_t *>(value);
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return answer(bytes, pool.release_threshold);
    case cudaMemPoolAttrReservedMemCurrent:
        return answer(bytes, pool.reserved);
    case cudaMemPoolAttrReservedMemHigh:
        return answer(bytes, pool.reserved_high);
    case cudaMemPoolAttrUsedMemCurrent:
        return answer(bytes, pool.used);
    case cudaMemPoolAttrUsedMemHigh:
        return answer(bytes, pool.used_high);
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t set_attribute(Pool &pool, cudaMemPoolAttr attribute, const void *value)
{
    TRY(valid_if(value));
    if (int *setting = switch_of(pool, attribute))
        return answer(setting, *static_cast<const int *>(value) != 0);
    const auto *bytes = static_cast<const uint64_t *>(value);
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return answer(&pool.release_threshold, *bytes);
    // A high-water mark can only be reset.
    case cudaMemPoolAttrReservedMemHigh:
        return *bytes ? cudaErrorInvalidValue : answer(&pool.reserved_high, pool.reserved);
    case cudaMemPoolAttrUsedMemHigh:
        return *bytes ? cudaErrorInvalidValue : answer(&pool.used_high, pool.used);
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t set_access(Pool &pool, const cudaMemAccessDesc &right)
{
    TRY(check_location(right.location));
    TRY(valid_if(right.location.type == cudaMemLocationTypeDevice));
    if (pool.kind == MemoryKind::device && right.flags != cudaMemAccessFlagsProtReadWrite)
        return cudaErrorInvalidDevice; // a device cannot lose its own pool
    return answer(&pool.device_access, right.flags);
}

} // namespace

void return_to_pool(cudaMemPool_t handle, size_t size)
{
    if (Pool *pool = the<Pools>().all.find(handle)) pool->used -= size;
}

void trim_pools()
{
    for (auto &[handle, pool] : the<Pools>().all) pool.trim(pool.release_threshold);
}

void reset_pools() { the<Pools>() = {}; }

cudaError_t allocate_async(void **pointer, size_t size, cudaStream_t stream)
{
    return allocate_from(choice_for(MemoryKind::device).current, pointer, size, stream);
}

cudaError_t free_async(void *pointer, cudaStream_t stream)
{
    if (!pointer) return cudaSuccess;
    if (is_capturing(stream)) return capture_free(stream, pointer);
    TRY(refuse_if_capturing(stream));
    if (claim_graph_memory(pointer)) return enqueue(stream, Free{pointer});
    const Allocation *allocation = allocation_at(pointer);
    if (!allocation || allocation->is_mapping ||
        (!allocation->pool && allocation->kind != MemoryKind::device))
        return refuse_free(pointer);
    return enqueue(stream, Free{pointer});
}

cudaError_t allocate_from(cudaMemPool_t handle, void **pointer, size_t size, cudaStream_t stream)
{
    if (is_capturing(stream))
        return with_pool(handle, [&](Pool &pool) {
            if (pool.kind != MemoryKind::device) return cudaErrorNotSupported;
            return capture_allocation(stream, pointer, size);
        });
    TRY(with_pool(handle, [&](Pool &pool) {
        if (pool.max_size && size > pool.max_size - pool.used) return cudaErrorMemoryAllocation;
        TRY(allocate(pointer, size, pool.kind));
        if (size) allocation_at(*pointer)->pool = handle;
        pool.used += size;
        pool.reserved = std::max(pool.reserved, pool.used);
        pool.used_high = std::max(pool.used_high, pool.used);
        pool.reserved_high = std::max(pool.reserved_high, pool.reserved);
        return cudaSuccess;
    }));
    cudaError_t error = enqueue(stream, Allocate{*pointer});
    if (error && size) release(*allocation_at(std::exchange(*pointer, nullptr)));
    return error;
}

cudaError_t create_pool(cudaMemPool_t *pool, const cudaMemPoolProps *properties)
{
    MemoryKind kind;
    TRY(valid_if(pool && properties));
    TRY(find_kind(&properties->location, properties->allocType, kind));
    if (properties->handleTypes != cudaMemHandleTypeNone) return cudaErrorNotSupported;
    return answer(pool, the<Pools>().all.add({kind, properties->maxSize}));
}

cudaError_t trim_pool(cudaMemPool_t handle, size_t keep)
{
    return with_pool(handle, [&](Pool &pool) {
        pool.trim(keep);
        return cudaSuccess;
    });
}

cudaError_t destroy_pool(cudaMemPool_t handle)
{
    return with_pool(handle, [&](Pool &pool) {
        PoolChoice &choice = choice_for(pool.kind);
        TRY(valid_if(handle != choice.by_default));
        if (handle == choice.current) choice.current = choice.by_default;
        the<Pools>().all.remove(handle);
        return cudaSuccess;
    });
}

cudaError_t set_pool_attribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value)
{
    return with_pool(handle, [&](Pool &pool) { return set_attribute(pool, attribute, value); });
}

cudaError_t get_pool_attribute(cudaMemPool_t handle, cudaMemPoolAttr attribute, void *value)
{
    return with_pool(handle, [&](Pool &pool) { return get_attribute(pool, attribute, value); });
}

cudaError_t set_pool_access(cudaMemPool_t handle, const cudaMemAccessDesc *rights, size_t count)
{
    TRY(valid_if(rights || count == 0));
    return with_pool(handle, [&](Pool &pool) {
        for (size_t i = 0; i < count; ++i) TRY(set_access(pool, rights[i]));
        return cudaSuccess;
    });
}

cudaError_t get_pool_access(cudaMemAccessFlags *flags, cudaMemPool_t handle,
                            cudaMemLocation *location)
{
    TRY(valid_if(location));
    TRY(check_location(*location));
    return with_pool(handle, [&](Pool &pool) {
        if (location->type == cudaMemLocationTypeDevice) return answer(flags, pool.device_access);
        return answer(flags, pool.kind == MemoryKind::device ? cudaMemAccessFlagsProtNone
                                                             : cudaMemAccessFlagsProtReadWrite);
    });
}

cudaError_t get_chosen_pool(cudaMemPool_t *pool, const cudaMemLocation *location,
                            cudaMemAllocationType type, cudaMemPool_t PoolChoice::*which)
{
    MemoryKind kind;
    TRY(find_kind(location, type, kind));
    return answer(pool, choice_for(kind).*which);
}

cudaError_t choose_pool(cudaMemPool_t handle, const cudaMemLocation *location,
                        cudaMemAllocationType type)
{
    MemoryKind kind;
    TRY(find_kind(location, type, kind));
    TRY(with_pool(handle, [&](Pool &pool) { return valid_if(pool.kind == kind); }));
    choice_for(kind).current = handle;
    return cudaSuccess;
}

} // namespace cuda4cpu::api
