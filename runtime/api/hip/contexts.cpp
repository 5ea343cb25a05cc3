// Contexts.
#include "device/contexts.h"
#include "device/call.h"
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return create_context(context, flags, device); });
}

hipError_t hipCtxDestroy(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] { return destroy_context(context); });
}

hipError_t hipCtxPushCurrent(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] { return push_context(context); });
}

hipError_t hipCtxPopCurrent(hipCtx_t *context)
{
    return call<Needs::nothing>(__func__, [&] { return pop_context(context); });
}

hipError_t hipCtxSetCurrent(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] { return set_current_context(context); });
}

hipError_t hipCtxGetCurrent(hipCtx_t *context)
{
    return call<Needs::nothing>(__func__, [&] { return get_current_context(context); });
}

hipError_t hipCtxGetDevice(hipDevice_t *device)
{
    return call<Needs::nothing>(__func__, [&] { return get_context_device(device); });
}

hipError_t hipCtxGetFlags(unsigned *flags)
{
    return call<Needs::nothing>(__func__, [&] { return get_context_flags(flags); });
}

hipError_t hipCtxGetApiVersion(hipCtx_t context, int *version)
{
    return call<Needs::nothing>(__func__, [&] { return get_context_version(context, version); });
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned flags)
{
    return call(__func__, [&] { return enable_peer_access(peer, flags); });
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer)
{
    return call(__func__, [&] { return disable_peer_access(peer); });
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return retain_primary_context(context, device); });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] { return release_primary_context(device); });
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device)
{
    TRY(hipSetDevice(device));
    return hipDeviceReset();
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags)
{
    return hipInitDevice(device, flags, cudaInitDeviceFlagsAreValid);
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned *flags, int *active)
{
    return call<Needs::nothing>(__func__,
                                [&] { return get_primary_context_state(device, flags, active); });
}
