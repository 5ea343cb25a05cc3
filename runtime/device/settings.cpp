#include "device/settings.h"
#include "device/call.h"
#include "device/heap.h"
#include "device/properties.h"
#include "exec/grid.h"
#include <algorithm>

namespace cuda4cpu::api {
namespace {

constexpr size_t max_stack = size_t(512) << 10;

struct Settings {
    unsigned flags = cudaDeviceScheduleAuto;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    size_t limits[cudaLimitPersistingL2CacheSize + 1] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
} settings;

} // namespace

size_t device_limit(cudaLimit limit) { return settings.limits[limit]; }
unsigned device_flags() { return settings.flags; }

cudaError_t check_limit(cudaLimit limit)
{
    return unsigned(limit) < std::size(settings.limits) ? cudaSuccess : cudaErrorUnsupportedLimit;
}

cudaError_t set_limit(cudaLimit limit, size_t value)
{
    TRY(check_limit(limit));
    const cudaDeviceProp &device = device_properties();
    switch (limit) {
    case cudaLimitStackSize:
        TRY(valid_if(value <= max_stack));
        reserve_stack(value);
        break;
    case cudaLimitMallocHeapSize:
        TRY(valid_if(!heap_has_been_used() || value == settings.limits[limit]));
        if (value > device.totalGlobalMem) return cudaErrorMemoryAllocation;
        break;
    case cudaLimitMaxL2FetchGranularity:
        TRY(valid_if(value <= 128));
        break;
    case cudaLimitPersistingL2CacheSize:
        if (device.persistingL2CacheMaxSize == 0) return cudaErrorUnsupportedLimit;
        value = std::min<size_t>(value, device.persistingL2CacheMaxSize);
        break;
    default:
        break;
    }
    settings.limits[limit] = value;
    return cudaSuccess;
}

cudaError_t set_flags(unsigned flags)
{
    TRY(check_device_flags(flags));
    settings.flags = flags;
    return cudaSuccess;
}

cudaError_t set_cache_config(cudaFuncCache config)
{
    TRY(check_config(config));
    settings.cache = config;
    return cudaSuccess;
}

cudaFuncCache cache_config() { return settings.cache; }

void reset_settings() { settings = {}; }

} // namespace cuda4cpu::api
