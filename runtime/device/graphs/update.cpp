#include "device/graphs/update.h"
#include <algorithm>

namespace cuda4cpu::api {
namespace {

int priority_of(const Work &work)
{
    auto found = work.attributes.find(cudaLaunchAttributePriority);
    return found == work.attributes.end() ? 0 : found->second.priority;
}

bool is_cooperative(const Work &work) { return work.kernel() && work.kernel()->cooperative; }

Vector<size_t> exits_of(const Plan &plan, const Section &section)
{
    Vector<size_t> exits;
    for (size_t i = section.first; i < section.end; ++i)
        if (!plan.steps[i].has_dependents) exits.push_back(i);
    return exits;
}

// Pairs steps as CUDA does: the exits in the order of their creation, and then the dependencies of
// each pair in the order of their edges.
class Pairing {
public:
    Pairing(const Plan &plan, const Plan &source, bool fixed_priorities)
        : plan(plan), source(source), fixed_priorities(fixed_priorities)
    {
    }

    Map<size_t, size_t> source_of; // by step of the plan
    cudaGraphExecUpdateResultInfo outcome = {};

    bool pair_sections(const Section &ours, const Section &theirs)
    {
        if (ours.end - ours.first != theirs.end - theirs.first)
            return fail(cudaGraphExecUpdateErrorTopologyChanged, nullptr);
        const Vector<size_t> our_exits = exits_of(plan, ours),
                             their_exits = exits_of(source, theirs);
        if (our_exits.size() != their_exits.size())
            return fail(cudaGraphExecUpdateErrorTopologyChanged,
                        source.steps[their_exits.back()].node);
        for (size_t i = 0; i < our_exits.size(); ++i) pair(our_exits[i], their_exits[i]);
        // Backwards, a step comes after its dependents, one of which has paired it.
        return std::all_of(ours.order.rbegin(), ours.order.rend(), [&](size_t step) {
            return compare(plan.steps[step], source.steps[source_of[step]]);
        });
    }

private:
    bool fail(cudaGraphExecUpdateResult result, cudaGraphNode_t node,
              cudaGraphNode_t from = nullptr)
    {
        outcome = {result, node, from};
        return false;
    }

    bool pair(size_t ours, size_t theirs)
    {
        auto [entry, is_new] = source_of.emplace(ours, theirs);
        return is_new ? taken.insert(theirs).second : entry->second == theirs;
    }

    bool compare(const Step &ours, const Step &theirs)
    {
        if (ours.dependencies.size() != theirs.dependencies.size())
            return fail(cudaGraphExecUpdateErrorTopologyChanged, theirs.node);
        for (size_t i = 0; i < ours.dependencies.size(); ++i)
            if (!pair(ours.dependencies[i], theirs.dependencies[i]))
                return fail(cudaGraphExecUpdateErrorTopologyChanged, theirs.node,
                            source.steps[theirs.dependencies[i]].node);
        if (!ours.work.is(theirs.work.type()))
            return fail(cudaGraphExecUpdateErrorNodeTypeChanged, theirs.node);
        if (!can_replace(ours.work, theirs.work))
            return fail(cudaGraphExecUpdateErrorParametersChanged, theirs.node);
        if (is_cooperative(ours.work) != is_cooperative(theirs.work) ||
            (fixed_priorities && priority_of(ours.work) != priority_of(theirs.work)))
            return fail(cudaGraphExecUpdateErrorAttributesChanged, theirs.node);
        for (size_t i = 0; i < ours.bodies.size(); ++i)
            if (!pair_sections(plan.sections[ours.bodies[i]], source.sections[theirs.bodies[i]]))
                return false;
        return true;
    }

    const Plan &plan, &source;
    bool fixed_priorities;
    Set<size_t> taken; // steps of the source
};

} // namespace

bool can_replace(const Work &work, const Work &changed)
{
    if (work.to_host != changed.to_host || work.from_host != changed.from_host) return false;
    if (work.is(cudaGraphNodeTypeMemset)) {
        const cudaMemsetParamsV2 &before = work.parameters.memset,
                                 &after = changed.parameters.memset;
        return before.height == after.height &&
               (before.height == 1 || (before.width == after.width && before.pitch == after.pitch &&
                                       before.elementSize == after.elementSize));
    }
    if (work.is(cudaGraphNodeTypeConditional))
        return work.parameters.conditional.type == changed.parameters.conditional.type &&
               work.parameters.conditional.size == changed.parameters.conditional.size;
    return true;
}

cudaGraphExecUpdateResultInfo update_section(Plan &plan, size_t section, const Plan &source,
                                             bool fixed_priorities)
{
    Pairing pairing(plan, source, fixed_priorities);
    if (pairing.pair_sections(plan.sections[section], source.sections[0]))
        for (auto [ours, theirs] : pairing.source_of)
            plan.steps[ours].work = source.steps[theirs].work;
    return pairing.outcome;
}

} // namespace cuda4cpu::api
