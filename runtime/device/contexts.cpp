#include "device/contexts.h"
#include "device/call.h"
#include "device/handles.h"
#include "device/properties.h"
#include "device/settings.h"
#include <utility>

namespace cuda4cpu::api {

__thread const Caller *driver_call;
std::atomic<bool> driver_is_initialized;

namespace {

struct Contexts {
    Handles<Context, unsigned> flags;
    Context primary = flags.add(0);
    unsigned primary_retains = 0;
    bool runtime_uses_primary = false;

    bool is_primary_active() const { return primary_retains || runtime_uses_primary; }
};

// The stack has no destructor, so that static destructors can use it.
constexpr unsigned max_depth = 256;
__thread Context stack[max_depth];
__thread unsigned depth;
__thread bool has_called_runtime;

Context current() { return depth ? stack[depth - 1] : nullptr; }

cudaError_t check(Context context)
{
    return the<Contexts>().flags.find(context) ? cudaSuccess : cudaErrorDeviceUninitialized;
}

cudaError_t check_current()
{
    if (!current()) return cudaErrorDeviceUninitialized;
    return check(current()) ? cudaErrorContextIsDestroyed : cudaSuccess;
}

// No context has a peer, since all are on one device.
cudaError_t no_such_peer(Context peer, cudaError_t error)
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
    return push_context(primary_context());
}

Context primary_context() { return the<Contexts>().primary; }

Context owning_context() { return current() ? current() : primary_context(); }

bool has_contexts()
{
    std::lock_guard lock(state_mutex);
    Contexts &contexts = the<Contexts>();
    return contexts.is_primary_active() ||
           std::next(contexts.flags.begin()) != contexts.flags.end();
}

cudaError_t create_context(Context *context, unsigned flags, int device)
{
    TRY(check_device(device));
    TRY(check_device_flags(flags));
    TRY(valid_if(context));
    return push_context(*context = the<Contexts>().flags.add(flags));
}

cudaError_t destroy_context(Context context)
{
    TRY(valid_if(context));
    if (context == primary_context() || !the<Contexts>().flags.remove(context))
        return cudaErrorDeviceUninitialized;
    if (context == current()) --depth;
    return cudaSuccess;
}

cudaError_t pop_context(Context *context)
{
    if (!current()) return cudaErrorDeviceUninitialized;
    if (context) *context = current();
    --depth;
    return cudaSuccess;
}

cudaError_t set_current_context(Context context)
{
    if (context) TRY(check(context));
    if (depth) --depth;
    return context ? push_context(context) : cudaSuccess;
}

cudaError_t get_current_context(Context *context) { return answer(context, current()); }

cudaError_t get_context_device(int *device)
{
    TRY(check_current());
    return answer(device, 0);
}

cudaError_t get_context_flags(unsigned *flags)
{
    TRY(check_current());
    const bool is_primary = current() == primary_context();
    return answer(flags, is_primary ? device_flags() : *the<Contexts>().flags.find(current()));
}

cudaError_t get_context_version(Context context, int *version)
{
    TRY(context ? check(context) : check_current());
    return answer(version, CUDART_VERSION);
}

cudaError_t enable_peer_access(Context peer, unsigned /*flags*/)
{
    return no_such_peer(peer, cudaErrorPeerAccessUnsupported);
}

cudaError_t disable_peer_access(Context peer)
{
    return no_such_peer(peer, cudaErrorPeerAccessNotEnabled);
}

cudaError_t retain_primary_context(Context *context, int device)
{
    TRY(check_device(device));
    TRY(answer(context, primary_context()));
    ++the<Contexts>().primary_retains;
    return cudaSuccess;
}

cudaError_t release_primary_context(int device)
{
    TRY(check_device(device));
    if (!the<Contexts>().primary_retains) return cudaErrorDeviceUninitialized;
    --the<Contexts>().primary_retains;
    return cudaSuccess;
}

cudaError_t get_primary_context_state(int device, unsigned *flags, int *active)
{
    TRY(check_device(device));
    TRY(answer(flags, device_flags()));
    return answer(active, the<Contexts>().is_primary_active());
}

cudaError_t push_context(Context context)
{
    TRY(check(context));
    if (depth == max_depth) return cudaErrorMemoryAllocation;
    stack[depth++] = context;
    return cudaSuccess;
}

} // namespace cuda4cpu::api
