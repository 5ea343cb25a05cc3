// Streams, and the host functions in them.
#include "device/streams.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/queue.h"

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

cudaError_t may_ask_about(cudaStream_t stream)
{
    TRY(refuse_if_capturing(stream));
    return refuse_unsafe_call();
}

cudaError_t set_attribute(StreamAttributes &to, cudaStreamAttrID id,
                          const cudaStreamAttrValue &value)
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

cudaError_t get_attribute(const StreamAttributes &from, cudaStreamAttrID id,
                          cudaStreamAttrValue &value)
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
} // namespace cuda4cpu::api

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
        Stream *target = find_stream(to), *source = find_stream(from);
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
