#include "device/graphs/executables.h"
#include "device/capture.h"
#include "device/graphs/update.h"
#include "device/queue.h"
#include "device/streams.h"

namespace cuda4cpu::api {
namespace {

struct Executable {
    std::shared_ptr<Plan> plan; // a launch shares it for as long as it may enqueue
    unsigned long long flags;

    Plan &plan_to_change()
    {
        if (plan.use_count() > 1) plan = share<Plan>(*plan);
        return *plan;
    }
    bool has_fixed_priorities() const { return flags & cudaGraphInstantiateFlagUseNodePriority; }
};
using Executables = Handles<cudaGraphExec_t, Executable>;

template <class Action> cudaError_t with_executable(cudaGraphExec_t handle, Action action)
{
    Executable *executable = the<Executables>().find(handle);
    return executable ? action(*executable) : cudaErrorInvalidValue;
}

template <class Action>
cudaError_t with_step(cudaGraphExec_t handle, cudaGraphNode_t node, Action action)
{
    return with_executable(handle, [&](Executable &executable) {
        TRY(valid_if(find_node(node) && executable.plan->step_of.count(node)));
        Plan &plan = executable.plan_to_change();
        return action(executable, plan.steps[plan.step_of[node]]);
    });
}

template <class Action>
cudaError_t with_switch(cudaGraphExec_t handle, cudaGraphNode_t node, Action action)
{
    return with_step(handle, node, [&](Executable &, Step &step) {
        TRY(valid_if(step.work.is(cudaGraphNodeTypeKernel) ||
                     step.work.is(cudaGraphNodeTypeMemcpy) ||
                     step.work.is(cudaGraphNodeTypeMemset)));
        return action(step.enabled);
    });
}

void release(void *objects)
{
    static_cast<Vector<References> *>(objects)->clear();
    run_destructors();
}

// User objects outlive the launches that may use them. Those may be waiting for the caller.
void release_after_launches(Vector<References> objects, cudaEvent_t finished)
{
    if (objects.empty()) return;
    HiddenHandles hidden;
    cudaStream_t stream = hidden.add_stream();
    enqueue(stream, EventWait{finished});
    enqueue(stream, GraphStep{release, share<Vector<References>>(std::move(objects))});
}

cudaError_t update(Executable &executable, size_t section, cudaGraph_t graph,
                   cudaGraphExecUpdateResultInfo &outcome)
{
    Plan source;
    cudaGraphInstantiateParams parameters = {executable.flags, nullptr, nullptr, {}};
    TRY(make_plan(graph, source, parameters));
    Plan &plan = executable.plan_to_change();
    outcome = update_section(plan, section, source, executable.has_fixed_priorities());
    if (outcome.result != cudaGraphExecUpdateSuccess) return cudaErrorGraphExecUpdateFailure;
    if (section != 0) {
        plan.user_objects.insert(plan.user_objects.end(), source.user_objects.begin(),
                                 source.user_objects.end());
        return cudaSuccess;
    }
    plan.user_objects.swap(source.user_objects);
    release_after_launches(std::move(source.user_objects), plan.finished);
    return cudaSuccess;
}

bool is_one_row(const Work &work)
{
    return work.as<Copy>().extent.height == 1 && work.as<Copy>().extent.depth == 1;
}

} // namespace

cudaError_t change_step(cudaGraphExec_t handle, cudaGraphNode_t node, Work work)
{
    return with_step(handle, node, [&](Executable &executable, Step &step) {
        TRY(valid_if(step.work.is(work.type())));
        if (work.memory || work.condition) return cudaErrorNotSupported;
        if (work.is(cudaGraphNodeTypeGraph)) {
            cudaGraphExecUpdateResultInfo outcome;
            return valid_if(
                !update(executable, step.bodies[0], work.parameters.graph.graph, outcome));
        }
        TRY(valid_if(can_replace(step.work, work)));
        if (work.is(cudaGraphNodeTypeMemcpy))
            TRY(valid_if(is_one_row(step.work) && is_one_row(work)));
        return change_parameters(step.work, std::move(work));
    });
}

void reset_executables() { the<Executables>() = {}; }

cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph,
                        cudaGraphInstantiateParams &parameters)
{
    parameters.result_out = cudaGraphInstantiateError;
    parameters.errNode_out = nullptr;
    const unsigned long long flags = parameters.flags;
    constexpr unsigned long long exclusive =
        cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagDeviceLaunch;
    constexpr unsigned long long kept = exclusive | cudaGraphInstantiateFlagUseNodePriority;
    TRY(valid_if(handle && !(flags & ~(kept | cudaGraphInstantiateFlagUpload)) &&
                 (flags & exclusive) != exclusive));
    if (flags & cudaGraphInstantiateFlagUpload) TRY(refuse_if_capturing(parameters.uploadStream));

    auto plan = share<Plan>();
    TRY(make_plan(graph, *plan, parameters));
    Graph &source = graph_at(graph);
    if ((source.has_memory_nodes || source.has_conditionals) && !source.instance.expired())
        return cudaErrorNotSupported;
    assign_lanes(*plan);
    source.instance = plan->hidden;
    parameters.result_out = cudaGraphInstantiateSuccess;
    return answer(handle, the<Executables>().add({plan, flags & kept}));
}

cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph, unsigned long long flags)
{
    cudaGraphInstantiateParams parameters = {flags, nullptr, nullptr, {}};
    TRY(valid_if(!(flags & cudaGraphInstantiateFlagUpload))); // there is no stream for it
    return instantiate(handle, graph, parameters);
}

cudaError_t get_executable_flags(cudaGraphExec_t handle, unsigned long long *flags)
{
    return with_executable(handle,
                           [&](Executable &executable) { return answer(flags, executable.flags); });
}

cudaError_t set_step_enabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled)
{
    return with_switch(executable, node, [&](bool &on) { return answer(&on, enabled != 0); });
}

cudaError_t get_step_enabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *enabled)
{
    return with_switch(executable, node, [&](bool on) { return answer(enabled, on); });
}

cudaError_t upload_executable(cudaGraphExec_t handle, cudaStream_t stream)
{
    return with_executable(handle, [&](Executable &) { return refuse_if_capturing(stream); });
}

cudaError_t update_executable(cudaGraphExec_t handle, cudaGraph_t graph,
                              cudaGraphExecUpdateResultInfo *outcome)
{
    TRY(answer(outcome, cudaGraphExecUpdateResultInfo{cudaGraphExecUpdateError, {}, {}}));
    return with_executable(
        handle, [&](Executable &executable) { return update(executable, 0, graph, *outcome); });
}

cudaError_t launch_executable(cudaGraphExec_t handle, cudaStream_t stream)
{
    StreamOrder order;
    TRY(find_order(stream, order));
    TRY(refuse_if_capturing(stream));
    const Batch batch(handle, order);
    // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy outlasts a wait
    return with_executable(handle, [&](Executable shared) {
        return launch_plan(*shared.plan, stream,
                           shared.flags & cudaGraphInstantiateFlagAutoFreeOnLaunch);
    });
}

cudaError_t destroy_executable(cudaGraphExec_t handle)
{
    // NOLINTNEXTLINE(performance-unnecessary-value-param): the copy outlasts a wait
    return with_executable(handle, [&](Executable shared) {
        the<Executables>().remove(handle);
        release_after_launches(shared.plan->user_objects, shared.plan->finished);
        return cudaSuccess;
    });
}

} // namespace cuda4cpu::api
