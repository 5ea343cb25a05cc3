// Hints on managed memory. Nothing ever moves, but they are checked, and can be read back.
#include "device/allocations.h"
#include "device/call.h"
#include "device/locations.h"
#include "device/queue.h"
#include <algorithm>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// The two places are a cudaMemLocationType, and the others are 0 or 1. All start as 0.
enum Hint : int { read_mostly, preferred_place, prefetched_place, device_access, host_access };

// Whole pages of one managed allocation.
class Pages {
public:
    cudaError_t find(const void *pointer, size_t size)
    {
        constexpr size_t page = 4096;
        allocation = allocation_around(pointer);
        TRY(valid_if(size && allocation && allocation->is_managed() &&
                     allocation->holds(pointer, size)));
        size_t offset = allocation->offset_of(pointer);
        begin = offset / page * page;
        end = round_up(offset + size, page);
        return cudaSuccess;
    }

    void set(Hint hint, int value)
    {
        auto &hints = allocation->hints;
        int after = value_at(hint, end);
        hints.erase(hints.lower_bound({hint, begin}), hints.upper_bound({hint, end}));
        hints[{hint, begin}] = value;
        hints[{hint, end}] = after;
    }

    // The value that all the pages have, or 0 if they differ.
    int common(Hint hint) const
    {
        const auto &hints = allocation->hints;
        int value = value_at(hint, begin);
        bool same = std::all_of(hints.upper_bound({hint, begin}), hints.lower_bound({hint, end}),
                                [&](const auto &entry) { return entry.second == value; });
        return same ? value : 0;
    }

private:
    // Each hint's last entry is 0, so falling back on another hint's entry does no harm.
    int value_at(Hint hint, size_t offset) const
    {
        auto after = allocation->hints.upper_bound({hint, offset});
        return after == allocation->hints.begin() ? 0 : std::prev(after)->second;
    }

    Allocation *allocation = nullptr;
    size_t begin = 0, end = 0;
};

int place_of(cudaMemLocation location)
{
    return location.type == cudaMemLocationTypeHostNumaCurrent ? cudaMemLocationTypeHostNuma
                                                               : location.type;
}

int device_at(int place)
{
    if (place == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
    return place == cudaMemLocationTypeDevice ? 0 : cudaCpuDeviceId;
}

int id_of(int place) { return place == cudaMemLocationTypeHostNuma ? 0 : device_at(place); }

cudaError_t advise(Pages &pages, cudaMemoryAdvise advice, cudaMemLocation location)
{
    switch (advice) {
    case cudaMemAdviseSetReadMostly:
    case cudaMemAdviseUnsetReadMostly:
        pages.set(read_mostly, advice == cudaMemAdviseSetReadMostly);
        return cudaSuccess;
    case cudaMemAdviseSetPreferredLocation:
        TRY(check_location(location));
        pages.set(preferred_place, place_of(location));
        return cudaSuccess;
    case cudaMemAdviseUnsetPreferredLocation:
        pages.set(preferred_place, cudaMemLocationTypeInvalid);
        return cudaSuccess;
    case cudaMemAdviseSetAccessedBy:
    case cudaMemAdviseUnsetAccessedBy:
        TRY(check_location(location));
        TRY(valid_if(place_of(location) != cudaMemLocationTypeHostNuma));
        pages.set(location.type == cudaMemLocationTypeDevice ? device_access : host_access,
                  advice == cudaMemAdviseSetAccessedBy);
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

cudaError_t read_attribute(const Pages &pages, cudaMemRangeAttribute attribute, void *data,
                           size_t size)
{
    auto *value = static_cast<int *>(data);
    size_t count = size / sizeof(int);
    TRY(valid_if(value && size % sizeof(int) == 0));
    TRY(valid_if(attribute == cudaMemRangeAttributeAccessedBy ? count > 0 : count == 1));
    int preferred = pages.common(preferred_place), prefetched = pages.common(prefetched_place);
    switch (attribute) {
    case cudaMemRangeAttributeReadMostly:
        return answer(value, pages.common(read_mostly));
    case cudaMemRangeAttributePreferredLocation:
        return answer(value, device_at(preferred));
    case cudaMemRangeAttributePreferredLocationType:
        return answer(value, preferred);
    case cudaMemRangeAttributePreferredLocationId:
        return answer(value, id_of(preferred));
    case cudaMemRangeAttributeLastPrefetchLocation:
        return answer(value, device_at(prefetched));
    case cudaMemRangeAttributeLastPrefetchLocationType:
        return answer(value, prefetched);
    case cudaMemRangeAttributeLastPrefetchLocationId:
        return answer(value, id_of(prefetched));
    case cudaMemRangeAttributeAccessedBy:
        int *end = std::fill_n(value, count, cudaInvalidDeviceId);
        if (pages.common(device_access)) *value++ = 0;
        if (pages.common(host_access) && value != end) *value = cudaCpuDeviceId;
        return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    return call(__func__, [&] {
        Pages pages;
        TRY(valid_if(flags == 0));
        TRY(check_location(location));
        TRY(pages.find(pointer, size));
        TRY(enqueue(stream, Migrate{pointer, size}));
        TRY(pages.find(pointer, size)); // again, as enqueue gave up the lock
        pages.set(prefetched_place, place_of(location));
        return cudaSuccess;
    });
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, cudaMemoryAdvise advice,
                          cudaMemLocation location)
{
    return call(__func__, [&] {
        Pages pages;
        TRY(pages.find(pointer, size));
        return advise(pages, advice, location);
    });
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_size,
                                     cudaMemRangeAttribute attribute, const void *pointer,
                                     size_t size)
{
    return call(__func__, [&] {
        Pages pages;
        TRY(pages.find(pointer, size));
        return read_attribute(pages, attribute, value, value_size);
    });
}

cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_sizes,
                                      cudaMemRangeAttribute *attributes, size_t count,
                                      const void *pointer, size_t size)
{
    return call(__func__, [&] {
        Pages pages;
        TRY(valid_if(values && value_sizes && attributes && count));
        TRY(pages.find(pointer, size));
        for (size_t i = 0; i < count; ++i)
            TRY(read_attribute(pages, attributes[i], values[i], value_sizes[i]));
        return cudaSuccess;
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
                                     unsigned flags)
{
    return call(__func__, [&] {
        const Allocation *allocation = allocation_at(pointer);
        TRY(valid_if(allocation && allocation->is_managed() &&
                     (size == 0 || size == allocation->size)));
        bool is_legacy = !stream || stream == cudaStreamLegacy;
        TRY(valid_if(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ||
                     (flags == cudaMemAttachSingle && !is_legacy)));
        return enqueue(stream, Migrate{pointer, allocation->size});
    });
}
