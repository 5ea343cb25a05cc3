// The places that a cudaMemLocation can name: the device, and a host of one NUMA node.
#pragma once
#include "device/properties.h"

namespace cuda4cpu::api {

inline cudaError_t check_location(cudaMemLocation location)
{
    switch (location.type) {
    case cudaMemLocationTypeDevice:
        return check_device(location.id);
    case cudaMemLocationTypeHostNuma:
        return location.id == 0 ? cudaSuccess : cudaErrorInvalidValue;
    case cudaMemLocationTypeHost:
    case cudaMemLocationTypeHostNumaCurrent:
        return cudaSuccess;
    default:
        return cudaErrorInvalidValue;
    }
}

} // namespace cuda4cpu::api
