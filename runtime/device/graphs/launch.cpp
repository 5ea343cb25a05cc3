// Runs a plan through enqueue(), so that a graph's work is ordered and observed like any other.
#include "base/messages.h"
#include "device/events.h"
#include "device/graph_memory.h"
#include "device/graphs/plan.h"
#include "device/queue.h"
#include "report/describe.h"
#include <chrono>
#include <sched.h>

namespace cuda4cpu::api {
namespace {

cudaError_t run_section(const Plan &plan, size_t index, cudaStream_t stream);

// The body that a conditional node runs next, or null.
const size_t *chosen_body(const Step &step)
{
    const unsigned value = step.work.condition->value;
    const bool is_switch = step.work.parameters.conditional.type == cudaGraphCondTypeSwitch;
    const size_t branch = is_switch ? value : value == 0;
    return branch < step.bodies.size() && !device_failure.error ? &step.bodies[branch] : nullptr;
}

bool is_loop(const Step &step)
{
    return step.work.parameters.conditional.type == cudaGraphCondTypeWhile;
}

// A loop that goes on may be working or waiting, so this is only a warning. Its patience is that
// for a kernel's loop which stores to memory.
class LoopWatch {
public:
    void count_round(const Plan &plan, const Section &body)
    {
        constexpr std::chrono::seconds patience(30);
        constexpr uint64_t fewest_rounds = 1000; // the time may have passed at a debugger's prompt
        if (++rounds < fewest_rounds || has_warned || Clock::now() - start < patience) return;
        has_warned = true;
        std::string text = "cuda4cpu: warning: a graph's while node has not ended after " +
                           std::to_string(rounds) + " rounds\n";
        for (size_t index : body.order)
            if (const KernelRun *run = plan.steps[index].work.kernel())
                text += std::string("  its body runs ") + run->kernel.name +
                        (run->site.file ? ", from " + describe(run->site) : "") + "\n";
        print_report(text + "  help: it ends once a kernel sets its condition to 0 with "
                            "cudaGraphSetConditional\n");
    }

private:
    using Clock = std::chrono::steady_clock;

    Clock::time_point start = Clock::now();
    uint64_t rounds = 0;
    bool has_warned = false;
};

// What is left of a conditional node when its launch can wait no longer.
struct Remainder {
    std::shared_ptr<const Plan> plan;
    const Step &step;
    StreamOrder inner_order;

    static void run(void *data)
    {
        const auto &[plan, step, inner_order] = *static_cast<const Remainder *>(data);
        LoopWatch watch;
        while (const size_t *body = chosen_body(step)) {
            // No call is left to return it, so it is the device's failure.
            const cudaError_t error = run_section(*plan, *body, step.inner_lane);
            if (error && !device_failure.error) device_failure.error = error;
            drain_stream(inner_order);
            if (!is_loop(step)) break;
            watch.count_round(*plan, plan->sections[*body]);
            Unlocked others_may_call; // the loop may be waiting for one of them
            sched_yield();
        }
    }
};

// As far as it can, it runs within the launch. Then the run repeats, and backtraces reach the host.
cudaError_t run_conditional(const Plan &plan, const Step &step, cudaStream_t stream)
{
    // Nothing shows that a loop waits for the host, except that it goes on. Rounds are counted and
    // not timed, so that a stop in the debugger changes nothing.
    constexpr int rounds_within_launch = 100;
    StreamOrder order;
    TRY(find_order(stream, order));
    for (int round = 0; round < rounds_within_launch && try_to_drain(order); ++round) {
        const size_t *body = chosen_body(step);
        if (body) TRY(run_section(plan, *body, stream));
        if (!body || !is_loop(step)) return cudaSuccess;
    }
    TRY(find_order(step.inner_lane, order));
    const auto remainder = share<Remainder>(Remainder{plan.shared_from_this(), step, order});
    return enqueue(stream, GraphStep{Remainder::run, remainder, order});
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

void reset_condition(void *data)
{
    auto &condition = *static_cast<Condition *>(data);
    condition.value = condition.initial;
}

cudaError_t prepare(const Work &work, cudaStream_t stream)
{
    if (work.is(cudaGraphNodeTypeMemAlloc) && claim_graph_memory(work.memory->address))
        return enqueue(stream, Free{work.memory->address});
    if (work.condition && work.condition->reset_at_launch) // an earlier launch may still set it
        return enqueue(stream, GraphStep{reset_condition, work.condition});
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
