#include "device/streams.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/children.h"
#include "device/contexts.h"
#include "device/handles.h"
#include "device/properties.h"
#include <cuda4cpu/builtins.h>

namespace cuda4cpu::api {
namespace {

struct Streams {
    Stream legacy;
    Handles<cudaStream_t, Stream> created;
};

uint64_t last_id = StreamOrder::legacy;
thread_local Stream per_thread = {{0, true}, {}};

} // namespace

__thread bool default_stream_is_per_thread;

cudaError_t create_stream(cudaStream_t *handle, unsigned flags, int priority)
{
    TRY(valid_if(handle && flags <= cudaStreamNonBlocking));
    if (cuda4cpu_on_device) {
        TRY(valid_if(flags == cudaStreamNonBlocking));
        return answer(handle, cudaStream_t(create_child_handle(ChildHandle::stream)));
    }
    Stream stream = {
        {++last_id, flags == cudaStreamDefault}, {clamp_priority(priority)}, owning_context()};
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

cudaError_t get_stream_context(cudaStream_t handle, Context *context)
{
    return with_stream(handle, [&](Stream &stream) {
        return answer(context, stream.context ? stream.context : owning_context());
    });
}

cudaError_t check_access_policy(const cudaAccessPolicyWindow &window)
{
    return valid_if(window.num_bytes <= size_t(device_properties().accessPolicyMaxWindowSize) &&
                    window.hitRatio >= 0 && window.hitRatio <= 1 &&
                    window.missProp != cudaAccessPropertyPersisting);
}

void reset_streams() { the<Streams>() = {}; }

Stream *find_stream(cudaStream_t handle)
{
    if (!handle) handle = default_stream_is_per_thread ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamLegacy) return &the<Streams>().legacy;
    if (handle != cudaStreamPerThread) return the<Streams>().created.find(handle);
    if (per_thread.order.id == 0) per_thread.order.id = ++last_id;
    return &per_thread;
}

} // namespace cuda4cpu::api
