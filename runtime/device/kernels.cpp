#include "device/kernels.h"
#include "device/call.h"
#include "device/handles.h"
#include "device/properties.h"
#include "device/settings.h"
#include "device/stubs.h"
#include <algorithm>

namespace cuda4cpu::api {
namespace {

// The attributes of the kernels that the program has changed.
using Changed = Map<decltype(debug::Kernel::run), cudaFuncAttributes>;

cudaError_t set_attribute(cudaFuncAttributes &kernel, cudaFuncAttribute attribute, int value)
{
    switch (attribute) {
    case cudaFuncAttributeMaxDynamicSharedMemorySize:
        TRY(valid_if(value >= 0 &&
                     kernel.sharedSizeBytes + value <= device_properties().sharedMemPerBlockOptin));
        return answer(&kernel.maxDynamicSharedSizeBytes, value);
    case cudaFuncAttributePreferredSharedMemoryCarveout:
        TRY(valid_if(value >= cudaSharedmemCarveoutDefault &&
                     value <= cudaSharedmemCarveoutMaxShared));
        return answer(&kernel.preferredShmemCarveout, value);
    case cudaFuncAttributeNonPortableClusterSizeAllowed:
        return answer(&kernel.nonPortableClusterSizeAllowed, value != 0);
    case cudaFuncAttributeClusterSchedulingPolicyPreference:
        return answer(&kernel.clusterSchedulingPolicyPreference, value);
    case cudaFuncAttributeRequiredClusterWidth:
    case cudaFuncAttributeRequiredClusterHeight:
    case cudaFuncAttributeRequiredClusterDepth:
        return cudaErrorNotSupported;
    default:
        return cudaErrorInvalidValue;
    }
}

template <class Config> cudaError_t accept_hint(const void *function, Config config)
{
    debug::Kernel kernel;
    TRY(describe(function, kernel));
    return check_config(config);
}

} // namespace

cudaFuncAttributes attributes_of(const debug::Kernel &kernel)
{
    if (auto changed = the<Changed>().find(kernel.run); changed != the<Changed>().end())
        return changed->second;
    const cudaDeviceProp &device = device_properties();
    cudaFuncAttributes attributes = {};
    attributes.sharedSizeBytes = *kernel.static_shared;
    attributes.maxDynamicSharedSizeBytes = int(
        device.sharedMemPerBlock - std::min(device.sharedMemPerBlock, attributes.sharedSizeBytes));
    attributes.maxThreadsPerBlock = device.maxThreadsPerBlock;
    if (kernel.max_threads)
        attributes.maxThreadsPerBlock =
            int(std::min<unsigned>(kernel.max_threads, device.maxThreadsPerBlock));
    attributes.numRegs = 32; // the most that never limits occupancy
    attributes.ptxVersion = attributes.binaryVersion = device.major * 10 + device.minor;
    attributes.preferredShmemCarveout = cudaSharedmemCarveoutDefault;
    return attributes;
}

size_t parameter_bytes(const debug::Kernel &kernel, size_t count)
{
    size_t end = 0;
    for (size_t i = 0; i < count; ++i)
        end = round_up(end, kernel.parameters[i].alignment) + kernel.parameters[i].size;
    return end;
}

void reset_kernels() { the<Changed>().clear(); }

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;
using cuda4cpu::debug::Kernel;

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(attributes, attributes_of(kernel));
    });
}

cudaError_t cudaFuncSetAttribute(const void *function, cudaFuncAttribute attribute, int value)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        auto entry = the<Changed>().emplace(kernel.run, attributes_of(kernel)).first;
        return set_attribute(entry->second, attribute, value);
    });
}

cudaError_t cudaFuncSetCacheConfig(const void *function, cudaFuncCache config)
{
    return call(__func__, [&] { return accept_hint(function, config); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, cudaSharedMemConfig config)
{
    return call(__func__, [&] { return accept_hint(function, config); });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(handle, static_cast<cudaFunction_t>(const_cast<void *>(function)));
    });
}

cudaError_t cudaFuncGetName(const char **name, const void *function)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        return answer(name, kernel.name);
    });
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
    return call(__func__, [&] {
        Kernel kernel;
        TRY(describe(function, kernel));
        TRY(valid_if(index < kernel.parameter_count));
        if (size) *size = kernel.parameters[index].size;
        return answer(offset, parameter_bytes(kernel, index + 1) - kernel.parameters[index].size);
    });
}
