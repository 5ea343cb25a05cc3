// Choosing, configuring, waiting for and resetting the device.
#include "device/allocations.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/events.h"
#include "device/graph_memory.h"
#include "device/graphs/capture_state.h"
#include "device/graphs/executables.h"
#include "device/graphs/graph.h"
#include "device/heap.h"
#include "device/kernels.h"
#include "device/pools.h"
#include "device/properties.h"
#include "device/queue.h"
#include "device/settings.h"
#include "device/streams.h"
#include "device/textures/objects.h"
#include "device/variables.h"
#include <cstdio>
#include <cuda_profiler_api.h>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

cudaError_t synchronize()
{
    TRY(refuse_if_any_capture());
    return wait_for_device();
}

cudaError_t reset()
{
    if (in_host_function) return cudaErrorNotPermitted;
    wait_for_device(); // its error is the one that a reset clears
    reset_captures();
    reset_executables();
    reset_graphs();
    run_destructors();
    release_all_allocations();
    reset_graph_memory();
    reset_objects();
    reset_arrays();
    restore_variables();
    reset_heap();
    reset_pools();
    reset_events();
    reset_streams();
    reset_kernels();
    reset_settings();
    forget_errors();
    return cudaSuccess;
}

cudaError_t succeed() { return cudaSuccess; }

// A device is not its own peer, and there is no other.
cudaError_t no_such_peer() { return cudaErrorInvalidDevice; }

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        return answer(properties, device_properties());
    });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device)
{
    return call<Needs::nothing>(__func__,
                                [&] { return get_device_attribute(value, attribute, device); });
}

cudaError_t cudaDriverGetVersion(int *version)
{
    return call<Needs::nothing>(__func__, [&] { return answer(version, CUDART_VERSION); });
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    return call<Needs::nothing>(__func__, [&] { return answer(version, CUDART_VERSION); });
}

cudaError_t cudaGetDeviceCount(int *count)
{
    return call<Needs::nothing>(__func__, [&] { return answer(count, 1); });
}

cudaError_t cudaGetDevice(int *device)
{
    return call<Needs::nothing>(__func__, [&] { return answer(device, 0); });
}

cudaError_t cudaSetDevice(int device)
{
    return call<Needs::nothing>(__func__, [&] { return check_device(device); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(valid_if(flags <= cudaInitDeviceFlagsAreValid));
        return flags ? set_flags(device_flags) : cudaSuccess;
    });
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted)
{
    return call<Needs::nothing>(__func__,
                                [&] { return wanted ? answer(device, 0) : cudaErrorInvalidValue; });
}

cudaError_t cudaSetValidDevices(int *devices, int count)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(valid_if(count == 0 || (count > 0 && devices)));
        for (int i = 0; i < count; ++i) TRY(check_device(devices[i]));
        return cudaSuccess;
    });
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(valid_if(text && size > 0));
        return valid_if(std::snprintf(text, size, "0000:%02x:00.0", device_properties().pciBusID) <
                        size);
    });
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(valid_if(text));
        unsigned domain = 0, bus = 0, slot = 0;
        if (std::sscanf(text, "%x:%x:%x", &domain, &bus, &slot) != 3) {
            domain = 0;
            TRY(valid_if(std::sscanf(text, "%x:%x", &bus, &slot) == 2));
        }
        if (domain || slot || int(bus) != device_properties().pciBusID)
            return cudaErrorInvalidDevice;
        return answer(device, 0);
    });
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return call<Needs::nothing>(__func__, [&] { return set_flags(flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    return call<Needs::nothing>(__func__,
                                [&] { return answer(flags, device_flags() | cudaDeviceMapHost); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value)
{
    return call(__func__, [&] { return set_limit(limit, value); });
}

cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit)
{
    return call(__func__, [&] {
        TRY(check_limit(limit));
        return answer(value, device_limit(limit));
    });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache config)
{
    return call(__func__, [&] { return set_cache_config(config); });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *config)
{
    return call(__func__, [&] { return answer(config, cache_config()); });
}

// The size of a bank is fixed, as on every GPU since Maxwell.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config)
{
    return call(__func__, [&] { return check_config(config); });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *config)
{
    return call(__func__, [&] { return answer(config, cudaSharedMemBankSizeFourByte); });
}

cudaError_t cudaCtxResetPersistingL2Cache() { return call(__func__, succeed); }
cudaError_t cudaProfilerStart() { return call(__func__, succeed); }
cudaError_t cudaProfilerStop() { return call(__func__, succeed); }

cudaError_t cudaDeviceSynchronize() { return call(__func__, synchronize); }
cudaError_t cudaDeviceReset() { return call<Needs::nothing>(__func__, reset); }

cudaError_t cudaDeviceCanAccessPeer(int *can_access, int device, int peer)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(check_device(peer));
        return answer(can_access, 0);
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int, unsigned) { return call(__func__, no_such_peer); }
cudaError_t cudaDeviceDisablePeerAccess(int) { return call(__func__, no_such_peer); }

cudaError_t cudaDeviceGetP2PAttribute(int *, cudaDeviceP2PAttr, int, int)
{
    return call<Needs::nothing>(__func__, no_such_peer);
}

cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceReset(); }
cudaError_t cudaThreadSetLimit(cudaLimit limit, size_t value)
{
    return cudaDeviceSetLimit(limit, value);
}
cudaError_t cudaThreadGetLimit(size_t *value, cudaLimit limit)
{
    return cudaDeviceGetLimit(value, limit);
}
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache config)
{
    return cudaDeviceSetCacheConfig(config);
}
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *config)
{
    return cudaDeviceGetCacheConfig(config);
}
