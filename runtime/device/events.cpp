#include "device/events.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/children.h"
#include "device/handles.h"
#include "device/observer.h"
#include "device/queue.h"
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

cudaError_t elapsed_time(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    Clock::time_point from, to;
    TRY(time_of(start, from));
    TRY(time_of(end, to));
    return answer(milliseconds, std::chrono::duration<float, std::milli>(to - from).count());
}

} // namespace cuda4cpu::api
