// The questions about the device that HIP asks in its own way.
#include "device/call.h"
#include "device/properties.h"
#include <cstdio>
#include <cstring>
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

hipDeviceProp_t hip_properties()
{
    const cudaDeviceProp &cuda = device_properties();
    hipDeviceProp_t hip = {};
    std::memcpy(&hip, &cuda, sizeof cuda);
    std::snprintf(hip.gcnArchName, sizeof hip.gcnArchName, "sm_%d%d", cuda.major, cuda.minor);
    hip.maxSharedMemoryPerMultiProcessor = cuda.sharedMemPerMultiprocessor;
    hip.clockInstructionRate = cuda.clockRate;
    std::memset(&hip.arch, ~0, sizeof hip.arch);
    hip.arch.hasDynamicParallelism = false;
    return hip;
}

} // namespace
} // namespace cuda4cpu::api

hipError_t hipInit(unsigned flags)
{
    return call<Needs::nothing>(__func__, [&] { return valid_if(flags == 0); });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        return answer(properties, hip_properties());
    });
}

hipError_t hipChooseDevice(int *device, const hipDeviceProp_t *wanted)
{
    return call<Needs::nothing>(__func__,
                                [&] { return wanted ? answer(device, 0) : hipErrorInvalidValue; });
}

hipError_t hipDeviceGet(hipDevice_t *device, int ordinal)
{
    return call<Needs::nothing>(__func__, [&] { return get_device(device, ordinal); });
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return get_device_name(name, size, device); });
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return get_device_uuid(uuid, device); });
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return get_total_memory(bytes, device); });
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t device)
{
    return call<Needs::nothing>(__func__,
                                [&] { return get_compute_capability(major, minor, device); });
}

hipError_t hipDrvGetErrorName(hipError_t error, const char **name)
{
    return call<Needs::nothing>(__func__, [&] { return answer(name, hipGetErrorName(error)); });
}

hipError_t hipDrvGetErrorString(hipError_t error, const char **text)
{
    return call<Needs::nothing>(__func__, [&] { return answer(text, hipGetErrorString(error)); });
}
