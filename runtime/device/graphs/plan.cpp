#include "device/graphs/plan.h"
#include "device/events.h"
#include "device/streams.h"
#include "exec/settings.h"
#include <algorithm>
#include <random>

namespace cuda4cpu::api {
namespace {

// Of the steps that are free to run, the one of lowest rank goes first.
Vector<uint64_t> rank_by_schedule(size_t count)
{
    Vector<uint64_t> ranks(count);
    std::mt19937_64 random(settings().seed);
    for (size_t i = 0; i < count; ++i) {
        ranks[i] = settings().schedule == Schedule::reverse ? count - i : i;
        if (settings().schedule == Schedule::random) ranks[i] = random();
    }
    return ranks;
}

// Gives a node that a cycle holds up, or null.
cudaGraphNode_t order_steps(Plan &plan, Section &section)
{
    const size_t count = section.end - section.first;
    const Vector<uint64_t> ranks = rank_by_schedule(count);
    Vector<size_t> unmet(count);
    Set<std::pair<uint64_t, size_t>> ready;
    for (size_t i = 0; i < count; ++i) {
        unmet[i] = plan.steps[section.first + i].dependencies.size();
        if (unmet[i] == 0) ready.emplace(ranks[i], i);
    }
    while (!ready.empty()) {
        size_t step = section.first + ready.begin()->second;
        ready.erase(ready.begin());
        section.order.push_back(step);
        for (Link dependent : node_at(plan.steps[step].node).dependents) {
            size_t i = plan.step_of[dependent.node] - section.first;
            if (--unmet[i] == 0) ready.emplace(ranks[i], i);
        }
    }
    for (size_t i = 0; i < count; ++i)
        if (unmet[i]) return plan.steps[section.first + i].node;
    return nullptr;
}

// What a conditional's branch, or a graph for launch from the device, may hold.
bool runs_without_host(const Work &work)
{
    return work.is(cudaGraphNodeTypeKernel) || work.is(cudaGraphNodeTypeMemcpy) ||
           work.is(cudaGraphNodeTypeMemset) || !work.operation;
}

cudaError_t fail(cudaGraphInstantiateParams &outcome, cudaGraphInstantiateResult result,
                 cudaGraphNode_t node)
{
    outcome.result_out = result;
    outcome.errNode_out = node;
    return result == cudaGraphInstantiateNodeOperationNotSupported ? cudaErrorNotSupported
                                                                   : cudaErrorInvalidValue;
}

cudaError_t add_section(const Graph &graph, bool without_host, Plan &plan,
                        cudaGraphInstantiateParams &outcome)
{
    for (const auto &condition : graph.conditions)
        if (!condition->has_node)
            return fail(outcome, cudaGraphInstantiateConditionalHandleUnused, nullptr);
    for (const auto &[handle, references] : graph.user_objects)
        plan.user_objects.push_back(references);

    const size_t first = plan.steps.size(), end = first + graph.nodes.size();
    plan.steps.resize(end);
    size_t next = first;
    for (cudaGraphNode_t handle : graph.nodes) plan.step_of[handle] = next++;
    for (cudaGraphNode_t handle : graph.nodes) {
        const Node &node = node_at(handle);
        if (without_host && !runs_without_host(node.work))
            return fail(outcome, cudaGraphInstantiateNodeOperationNotSupported, handle);
        Step &step = plan.steps[plan.step_of[handle]];
        step.node = handle;
        step.work = node.work;
        step.has_dependents = !node.dependents.empty();
        for (Link from : node.dependencies) step.dependencies.push_back(plan.step_of[from.node]);
    }
    plan.sections.push_back({first, end, {}, nullptr, {}});
    if (cudaGraphNode_t stuck = order_steps(plan, plan.sections.back()))
        return fail(outcome, cudaGraphInstantiateInvalidStructure, stuck);

    for (cudaGraphNode_t handle : graph.nodes) {
        const Work &work = node_at(handle).work;
        for (cudaGraph_t body : work.bodies) {
            plan.steps[plan.step_of[handle]].bodies.push_back(plan.sections.size());
            TRY(add_section(graph_at(body), without_host || work.condition, plan, outcome));
        }
    }
    return cudaSuccess;
}

// A step goes on in the lane of a dependency that is still the last there, or else opens a lane.
void assign_lanes(Plan &plan, Section &section)
{
    auto event = [&](cudaEvent_t &made) { return made ? made : made = plan.hidden->add_event(); };
    Set<size_t> last_in_lane;
    for (size_t index : section.order) {
        Step &step = plan.steps[index];
        auto before = std::find_if(step.dependencies.begin(), step.dependencies.end(),
                                   [&](size_t other) { return last_in_lane.erase(other); });
        if (before != step.dependencies.end())
            step.lane = plan.steps[*before].lane;
        else if (index != section.order.front())
            step.lane = plan.hidden->add_stream();
        last_in_lane.insert(index);
        if (step.work.condition) step.inner_lane = plan.hidden->add_stream();

        if (step.lane && step.dependencies.empty()) step.waits.push_back(event(section.started));
        for (size_t other : step.dependencies)
            if (plan.steps[other].lane != step.lane)
                step.waits.push_back(event(plan.steps[other].ended));
        if (step.lane && !step.has_dependents) section.joins.push_back(event(step.ended));
    }
}

} // namespace

HiddenHandles::~HiddenHandles()
{
    for (cudaStream_t stream : streams) destroy_stream(stream);
    for (cudaEvent_t event : events) destroy_event(event);
}

cudaStream_t HiddenHandles::add_stream()
{
    create_stream(&streams.emplace_back(), cudaStreamNonBlocking);
    return streams.back();
}

cudaEvent_t HiddenHandles::add_event()
{
    create_event(&events.emplace_back(), cudaEventDisableTiming);
    return events.back();
}

cudaError_t make_plan(cudaGraph_t graph, Plan &plan, cudaGraphInstantiateParams &outcome)
{
    TRY(valid_if(find_graph(graph)));
    return add_section(graph_at(graph), outcome.flags & cudaGraphInstantiateFlagDeviceLaunch, plan,
                       outcome);
}

void assign_lanes(Plan &plan)
{
    plan.hidden = share<HiddenHandles>();
    plan.finished = plan.hidden->add_event();
    for (Section &section : plan.sections) assign_lanes(plan, section);
}

} // namespace cuda4cpu::api
