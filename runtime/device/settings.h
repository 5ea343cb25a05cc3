// The device's settings.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

size_t device_limit(cudaLimit limit);
unsigned device_flags();
cudaFuncCache cache_config();

inline cudaError_t check_device_flags(unsigned flags)
{
    unsigned schedule = flags & cudaDeviceScheduleMask;
    bool valid = !(flags & ~cudaDeviceMask) && !(schedule & (schedule - 1));
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t check_config(cudaFuncCache config)
{
    return unsigned(config) <= cudaFuncCachePreferEqual ? cudaSuccess : cudaErrorInvalidValue;
}

inline cudaError_t check_config(cudaSharedMemConfig config)
{
    return unsigned(config) <= cudaSharedMemBankSizeEightByte ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t check_limit(cudaLimit limit);
cudaError_t set_limit(cudaLimit limit, size_t value);
cudaError_t set_flags(unsigned flags);

cudaError_t set_cache_config(cudaFuncCache config);

void reset_settings();

} // namespace cuda4cpu::api
