#include "api/hip/contexts.h"
#include "api/call.h"
#include "api/device.h"
#include "api/handles.h"
#include "api/properties.h"
#include <hip/hip_runtime_api.h>
#include <utility>

namespace cuda4cpu::api {

__thread const Caller *driver_call;
std::atomic<bool> driver_is_initialized;

namespace {

struct Contexts {
    Handles<hipCtx_t, unsigned> flags;
    hipCtx_t primary = flags.add(0);
    unsigned primary_retains = 0;
    bool runtime_uses_primary = false;

    bool is_primary_active() const { return primary_retains || runtime_uses_primary; }
};

// The stack has no destructor, so that static destructors can use it.
constexpr unsigned max_depth = 256;
__thread hipCtx_t stack[max_depth];
__thread unsigned depth;
__thread bool has_called_runtime;

hipCtx_t current() { return depth ? stack[depth - 1] : nullptr; }

hipError_t check(hipCtx_t context)
{
    return the<Contexts>().flags.find(context) ? hipSuccess : hipErrorInvalidContext;
}

hipError_t check_current()
{
    if (!current()) return hipErrorInvalidContext;
    return check(current()) ? hipErrorContextIsDestroyed : hipSuccess;
}

hipError_t push(hipCtx_t context)
{
    TRY(check(context));
    if (depth == max_depth) return hipErrorOutOfMemory;
    stack[depth++] = context;
    return hipSuccess;
}

// No context has a peer, since all are on one device.
hipError_t no_such_peer(hipCtx_t peer, hipError_t error)
{
    TRY(check(peer));
    return error;
}

} // namespace

cudaError_t enter_context(Needs needs)
{
    if (driver_call) {
        current_call = *driver_call;
        if (!driver_is_initialized) return cudaErrorInitializationError;
        return needs == Needs::device ? check_current() : cudaSuccess;
    }
    const bool is_first = !std::exchange(has_called_runtime, true);
    if (current() || !(is_first || needs == Needs::device)) return cudaSuccess;
    driver_is_initialized = the<Contexts>().runtime_uses_primary = true;
    return push(primary_context());
}

hipCtx_t primary_context() { return the<Contexts>().primary; }

bool has_contexts()
{
    std::lock_guard lock(state_mutex);
    Contexts &contexts = the<Contexts>();
    return contexts.is_primary_active() ||
           std::next(contexts.flags.begin()) != contexts.flags.end();
}

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

hipError_t hipCtxCreate(hipCtx_t *context, unsigned flags, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(check_device_flags(flags));
        TRY(valid_if(context));
        return push(*context = the<Contexts>().flags.add(flags));
    });
}

hipError_t hipCtxDestroy(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(valid_if(context));
        if (context == primary_context() || !the<Contexts>().flags.remove(context))
            return hipErrorInvalidContext;
        if (context == current()) --depth;
        return hipSuccess;
    });
}

hipError_t hipCtxPushCurrent(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] { return push(context); });
}

hipError_t hipCtxPopCurrent(hipCtx_t *context)
{
    return call<Needs::nothing>(__func__, [&] {
        if (!current()) return hipErrorInvalidContext;
        if (context) *context = current();
        --depth;
        return hipSuccess;
    });
}

hipError_t hipCtxSetCurrent(hipCtx_t context)
{
    return call<Needs::nothing>(__func__, [&] {
        if (context) TRY(check(context));
        if (depth) --depth;
        return context ? push(context) : hipSuccess;
    });
}

hipError_t hipCtxGetCurrent(hipCtx_t *context)
{
    return call<Needs::nothing>(__func__, [&] { return answer(context, current()); });
}

hipError_t hipCtxGetDevice(hipDevice_t *device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_current());
        return answer(device, 0);
    });
}

hipError_t hipCtxGetFlags(unsigned *flags)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_current());
        const bool is_primary = current() == primary_context();
        return answer(flags, is_primary ? device_flags() : *the<Contexts>().flags.find(current()));
    });
}

hipError_t hipCtxGetApiVersion(hipCtx_t context, int *version)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(context ? check(context) : check_current());
        return answer(version, CUDART_VERSION);
    });
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned)
{
    return call(__func__, [&] { return no_such_peer(peer, hipErrorPeerAccessUnsupported); });
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer)
{
    return call(__func__, [&] { return no_such_peer(peer, hipErrorPeerAccessNotEnabled); });
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(answer(context, primary_context()));
        ++the<Contexts>().primary_retains;
        return hipSuccess;
    });
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        if (!the<Contexts>().primary_retains) return hipErrorInvalidContext;
        --the<Contexts>().primary_retains;
        return hipSuccess;
    });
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
    return call<Needs::nothing>(__func__, [&] {
        TRY(check_device(device));
        TRY(answer(flags, device_flags()));
        return answer(active, the<Contexts>().is_primary_active());
    });
}
