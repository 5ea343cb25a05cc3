// Events.
#include "device/events.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/graphs/capture_state.h"
#include "device/queue.h"

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// The one flag that a record or a wait can have makes it a node of the graph being captured.
template <class Use> cudaError_t use(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    TRY(check_event(event));
    if (flags == cudaEventRecordExternal) return capture_as_node(stream, Use{event});
    TRY(valid_if(flags == 0));
    return enqueue(stream, Use{event});
}

cudaError_t may_ask_about(cudaEvent_t event)
{
    TRY(refuse_if_captured(event));
    return refuse_unsafe_call();
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return call(__func__, [&] { return create_event(event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return call(__func__, [&] { return create_event(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return call(__func__, [&] { return destroy_event(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return call(__func__, [&] { return use<EventRecord>(event, stream, cudaEventRecordDefault); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    return call(__func__, [&] { return use<EventRecord>(event, stream, flags); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    return call(__func__, [&] { return use<EventWait>(event, stream, flags); });
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return call(__func__, [&] {
        TRY(may_ask_about(event));
        return poll_event(event);
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return call(__func__, [&] {
        TRY(may_ask_about(event));
        return wait_for_event(event);
    });
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return call(__func__, [&] { return elapsed_time(milliseconds, start, end); });
}
