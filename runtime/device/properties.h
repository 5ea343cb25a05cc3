// What the one device is like.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

const cudaDeviceProp &device_properties();

inline cudaError_t check_device(int device)
{
    return device == 0 ? cudaSuccess : cudaErrorInvalidDevice;
}

cudaError_t get_device_attribute(int *value, cudaDeviceAttr attribute, int device);

// For the driver API and HIP, which ask for one property at a time.
cudaError_t get_device(int *device, int ordinal);
cudaError_t get_device_name(char *name, int size, int device);
cudaError_t get_device_uuid(cudaUUID_t *uuid, int device);
cudaError_t get_total_memory(size_t *bytes, int device);
cudaError_t get_compute_capability(int *major, int *minor, int device);

} // namespace cuda4cpu::api
