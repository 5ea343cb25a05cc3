// Runs a plan through enqueue(), so that a graph's work is ordered and observed like any other.
#include "device/events.h"
#include "device/graph_memory.h"
#include "device/graphs/plan.h"
#include "device/queue.h"

namespace cuda4cpu::api {
namespace {

cudaError_t run_section(const Plan &plan, size_t index, cudaStream_t stream);

cudaError_t run_conditional(const Plan &plan, const Step &step, cudaStream_t stream)
{
    const cudaGraphConditionalNodeType type = step.work.parameters.conditional.type;
    do {
        TRY(drain_stream(stream));
        unsigned value = step.work.condition->value;
        size_t branch = type == cudaGraphCondTypeSwitch ? value : value == 0;
        if (branch >= step.bodies.size() || device_failure.error) break;
        TRY(run_section(plan, step.bodies[branch], stream));
    } while (type == cudaGraphCondTypeWhile);
    return cudaSuccess;
}

cudaError_t run_step(const Plan &plan, const Step &step, cudaStream_t stream)
{
    const Work &work = step.work;
    if (work.condition) return run_conditional(plan, step, stream);
    if (!step.bodies.empty()) return run_section(plan, step.bodies[0], stream);
    if (!step.enabled || !work.operation) return cudaSuccess;
    if (work.memory) {
        bool allocates = work.is(cudaGraphNodeTypeMemAlloc);
        if (allocates && work.memory->size > free_device_memory()) return cudaErrorMemoryAllocation;
        work.memory->unfreed = allocates;
    }
    return enqueue(stream, *work.operation);
}

cudaError_t run_section(const Plan &plan, size_t index, cudaStream_t stream)
{
    const Section &section = plan.sections[index];
    if (section.started) TRY(enqueue(stream, EventRecord{section.started}));
    for (size_t next : section.order) {
        const Step &step = plan.steps[next];
        cudaStream_t lane = step.lane ? step.lane : stream;
        for (cudaEvent_t event : step.waits) TRY(enqueue(lane, EventWait{event}));
        TRY(run_step(plan, step, lane));
        if (step.ended) TRY(enqueue(lane, EventRecord{step.ended}));
    }
    for (cudaEvent_t event : section.joins) TRY(enqueue(stream, EventWait{event}));
    return cudaSuccess;
}

// Its events must exist, what it allocates must be free, and what else it frees must be allocated.
cudaError_t check_resources(const Plan &plan, bool free_first)
{
    Set<const GraphMemory *> own;
    for (const Step &step : plan.steps) {
        const Work &work = step.work;
        if (work.is(cudaGraphNodeTypeEventRecord)) TRY(check_event(work.as<EventRecord>().event));
        if (work.is(cudaGraphNodeTypeWaitEvent)) TRY(check_event(work.as<EventWait>().event));
        if (work.is(cudaGraphNodeTypeMemAlloc)) {
            TRY(valid_if(free_first || !work.memory->unfreed));
            own.insert(work.memory.get());
        }
    }
    for (const Step &step : plan.steps)
        if (step.work.is(cudaGraphNodeTypeMemFree))
            TRY(valid_if(step.work.memory->unfreed || own.count(step.work.memory.get())));
    return cudaSuccess;
}

cudaError_t prepare(const Work &work, cudaStream_t stream)
{
    if (work.is(cudaGraphNodeTypeMemAlloc) && claim_graph_memory(work.memory->address))
        return enqueue(stream, Free{work.memory->address});
    if (work.condition && work.condition->reset_at_launch) {
        TRY(drain_stream(stream)); // an earlier launch may still set it
        work.condition->value = work.condition->initial;
    }
    return cudaSuccess;
}

} // namespace

cudaError_t launch_plan(const Plan &plan, cudaStream_t stream, bool free_first)
{
    TRY(check_resources(plan, free_first));
    TRY(enqueue(stream, EventWait{plan.finished}));
    for (const Step &step : plan.steps) TRY(prepare(step.work, stream));
    TRY(run_section(plan, 0, stream));
    return enqueue(stream, EventRecord{plan.finished});
}

} // namespace cuda4cpu::api
