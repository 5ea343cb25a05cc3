#include "api/events.h"
#include "api/call.h"
#include "api/children.h"
#include "api/graphs/capture.h"
#include "api/handles.h"
#include "api/observer.h"
#include "api/queue.h"
#include <chrono>
#include <cuda4cpu/builtins.h>
#include <optional>

namespace cuda4cpu::api {
namespace {

using Clock = std::chrono::steady_clock;

struct Event {
    bool timed;
    std::optional<Clock::time_point> reached;
};
using Events = Handles<cudaEvent_t, Event>;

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

cudaError_t time_of(cudaEvent_t handle, Clock::time_point &time)
{
    TRY(refuse_if_captured(handle));
    TRY(poll_event(handle));
    const Event &event = *the<Events>().find(handle);
    if (!event.timed || !event.reached) return cudaErrorInvalidResourceHandle;
    return answer(&time, *event.reached);
}

} // namespace

cudaError_t create_event(cudaEvent_t *event, unsigned flags)
{
    constexpr unsigned known =
        cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
    bool timed = !(flags & cudaEventDisableTiming);
    TRY(valid_if(event && !(flags & ~known) && !(timed && (flags & cudaEventInterprocess))));
    if (cuda4cpu_on_device) {
        TRY(valid_if(flags == cudaEventDisableTiming));
        return answer(event, cudaEvent_t(create_child_handle(ChildHandle::event)));
    }
    return answer(event, the<Events>().add({timed, {}}));
}

cudaError_t destroy_event(cudaEvent_t event)
{
    if (cuda4cpu_on_device) return destroy_child_handle(ChildHandle::event, event);
    if (observer) observer->event_destroyed(event);
    forget_captured_event(event);
    return the<Events>().remove(event) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

bool was_recorded(cudaEvent_t event) { return the<Events>().find(event)->reached.has_value(); }

cudaError_t check_event(cudaEvent_t event)
{
    if (cuda4cpu_on_device) return check_child_handle(ChildHandle::event, event);
    return the<Events>().find(event) ? cudaSuccess : cudaErrorInvalidResourceHandle;
}

void stamp_event(cudaEvent_t handle)
{
    if (Event *event = the<Events>().find(handle)) event->reached = Clock::now();
}

void reset_events() { the<Events>() = {}; }

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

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
    return call(__func__, [&] {
        Clock::time_point from, to;
        TRY(time_of(start, from));
        TRY(time_of(end, to));
        return answer(milliseconds, std::chrono::duration<float, std::milli>(to - from).count());
    });
}
