#include "api/streams.h"
#include "api/call.h"
#include "api/children.h"
#include "api/graphs/capture.h"
#include "api/handles.h"
#include "api/properties.h"
#include "api/queue.h"
#include <algorithm>
#include <cuda4cpu/builtins.h>

namespace cuda4cpu::api {
namespace {

constexpr int least_priority = 0, greatest_priority = -5;

// Hints: they are kept for the program to read back, and change nothing.
struct Attributes {
    int priority = least_priority;
    cudaAccessPolicyWindow window = {};
    cudaSynchronizationPolicy policy = cudaSyncPolicyAuto;
    cudaLaunchMemSyncDomain domain = cudaLaunchMemSyncDomainDefault;
    cudaLaunchMemSyncDomainMap domain_map = {};
};

struct Stream {
    StreamOrder order;
    Attributes attributes;
};

struct Streams {
    Stream legacy;
    Handles<cudaStream_t, Stream> created;
};

uint64_t last_id = StreamOrder::legacy;
thread_local Stream per_thread = {{0, true}, {}};

Stream *find(cudaStream_t handle)
{
    if (!handle) handle = default_stream_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return &the<Streams>().legacy;
    if (handle != cudaStreamPerThread) return the<Streams>().created.find(handle);
    if (per_thread.order.id == 0) per_thread.order.id = ++last_id;
    return &per_thread;
}

template <class Action> cudaError_t with_stream(cudaStream_t handle, Action action)
{
    Stream *stream = find(handle);
    return stream ? action(*stream) : cudaErrorInvalidResourceHandle;
}

cudaError_t may_ask_about(cudaStream_t stream)
{
    TRY(refuse_if_capturing(stream));
    return refuse_unsafe_call();
}

int clamp_priority(int priority) { return std::clamp(priority, greatest_priority, least_priority); }

cudaError_t set_attribute(Attributes &to, cudaStreamAttrID id, const cudaStreamAttrValue &value)
{
    switch (id) {
    case cudaStreamAttributePriority:
        return answer(&to.priority, clamp_priority(value.priority));
    case cudaStreamAttributeAccessPolicyWindow:
        TRY(check_access_policy(value.accessPolicyWindow));
        return answer(&to.window, value.accessPolicyWindow);
    case cudaStreamAttributeSynchronizationPolicy:
        TRY(valid_if(value.syncPolicy >= cudaSyncPolicyAuto &&
                     value.syncPolicy <= cudaSyncPolicyBlockingSync));
        return answer(&to.policy, value.syncPolicy);
    case cudaStreamAttributeMemSyncDomain:
        return answer(&to.domain, value.memSyncDomain);
    case cudaStreamAttributeMemSyncDomainMap:
        return answer(&to.domain_map, value.memSyncDomainMap);
    default:
        return cudaErrorInvalidValue;
    }
}

cudaError_t get_attribute(const Attributes &from, cudaStreamAttrID id, cudaStreamAttrValue &value)
{
    switch (id) {
    case cudaStreamAttributePriority:
        return answer(&value.priority, from.priority);
    case cudaStreamAttributeAccessPolicyWindow:
        return answer(&value.accessPolicyWindow, from.window);
    case cudaStreamAttributeSynchronizationPolicy:
        return answer(&value.syncPolicy, from.policy);
    case cudaStreamAttributeMemSyncDomain:
        return answer(&value.memSyncDomain, from.domain);
    case cudaStreamAttributeMemSyncDomainMap:
        return answer(&value.memSyncDomainMap, from.domain_map);
    default:
        return cudaErrorInvalidValue;
    }
}

} // namespace

__thread bool default_stream_is_per_thread;

cudaError_t create_stream(cudaStream_t *handle, unsigned flags, int priority)
{
    TRY(valid_if(handle && flags <= cudaStreamNonBlocking));
    if (cuda4cpu_on_device) {
        TRY(valid_if(flags == cudaStreamNonBlocking));
        return answer(handle, cudaStream_t(create_child_handle(ChildHandle::stream)));
    }
    Stream stream = {{++last_id, flags == cudaStreamDefault}, {clamp_priority(priority)}};
    return answer(handle, the<Streams>().created.add(stream));
}

cudaError_t destroy_stream(cudaStream_t handle)
{
    if (cuda4cpu_on_device) return destroy_child_handle(ChildHandle::stream, handle);
    if (!the<Streams>().created.find(handle)) return cudaErrorInvalidResourceHandle;
    abandon_capture(handle);
    the<Streams>().created.remove(handle);
    return cudaSuccess;
}

cudaError_t find_order(cudaStream_t handle, StreamOrder &order)
{
    return with_stream(handle, [&](Stream &stream) { return answer(&order, stream.order); });
}

cudaError_t check_access_policy(const cudaAccessPolicyWindow &window)
{
    return valid_if(window.num_bytes <= size_t(device_properties().accessPolicyMaxWindowSize) &&
                    window.hitRatio >= 0 && window.hitRatio <= 1 &&
                    window.missProp != cudaAccessPropertyPersisting);
}

void reset_streams() { the<Streams>() = {}; }

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return call(__func__, [&] { return create_stream(stream, cudaStreamDefault); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return call(__func__, [&] { return create_stream(stream, flags); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return call(__func__, [&] { return create_stream(stream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return call(__func__, [&] { return destroy_stream(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return call(__func__, [&] {
        TRY(may_ask_about(stream));
        return wait_for_stream(stream);
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return call(__func__, [&] {
        TRY(may_ask_about(stream));
        return poll_stream(stream);
    });
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    return call(__func__, [&] {
        return with_stream(handle, [&](Stream &stream) {
            return answer(flags, stream.order.blocking ? cudaStreamDefault : cudaStreamNonBlocking);
        });
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    return call(__func__, [&] {
        return with_stream(
            handle, [&](Stream &stream) { return answer(priority, stream.attributes.priority); });
    });
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    return call(__func__, [&] {
        return with_stream(handle, [&](Stream &stream) { return answer(id, stream.order.id); });
    });
}

cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *device)
{
    return call(__func__,
                [&] { return with_stream(handle, [&](Stream &) { return answer(device, 0); }); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    return call(__func__, [&] {
        TRY(valid_if(value));
        return with_stream(handle, [&](Stream &stream) {
            return set_attribute(stream.attributes, attribute, *value);
        });
    });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    return call(__func__, [&] {
        TRY(valid_if(value));
        return with_stream(handle, [&](Stream &stream) {
            return get_attribute(stream.attributes, attribute, *value);
        });
    });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
    return call(__func__, [&] {
        Stream *target = find(to), *source = find(from);
        if (!target || !source) return cudaErrorInvalidResourceHandle;
        return answer(&target->attributes, source->attributes);
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    return call(__func__, [&] {
        if (least) *least = least_priority;
        if (greatest) *greatest = greatest_priority;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    return call(__func__, [&] {
        TRY(valid_if(callback && flags == 0));
        return enqueue(stream, Callback{callback, stream, data});
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    return call(__func__, [&] {
        TRY(valid_if(function));
        return enqueue(stream, HostFunction{function, data});
    });
}
