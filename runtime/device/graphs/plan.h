// A graph made ready to run: its nodes in one order, spread over hidden streams and joined by
// hidden events so that each follows its dependencies and nothing else.
#pragma once
#include "device/graphs/graph.h"

namespace cuda4cpu::api {

// The streams and events of one executable graph.
class HiddenHandles {
public:
    HiddenHandles() = default;
    HiddenHandles(const HiddenHandles &) = delete;
    ~HiddenHandles();

    cudaStream_t add_stream();
    cudaEvent_t add_event();

private:
    Vector<cudaStream_t> streams;
    Vector<cudaEvent_t> events;
};

struct Step {
    cudaGraphNode_t node;
    Work work;
    Vector<size_t> dependencies; // steps, in the order of their edges
    Vector<size_t> bodies;       // sections
    bool has_dependents = false;
    bool enabled = true;
    cudaStream_t lane = nullptr; // null for the stream that its section runs in
    Vector<cudaEvent_t> waits;
    cudaEvent_t ended = nullptr;       // if another lane waits for it
    cudaStream_t inner_lane = nullptr; // for a conditional's bodies, once it is in the background
};

// The steps of one graph: the launched one, a child or a branch.
struct Section {
    size_t first, end;
    Vector<size_t> order;
    cudaEvent_t started = nullptr; // if a lane begins with a root
    Vector<cudaEvent_t> joins;     // the last steps of the other lanes
};

struct Plan : std::enable_shared_from_this<Plan> {
    Vector<Step> steps;
    Vector<Section> sections; // the launched graph is the first
    Map<cudaGraphNode_t, size_t> step_of;
    Vector<References> user_objects;
    std::shared_ptr<HiddenHandles> hidden;
    cudaEvent_t finished = nullptr; // the end of its newest launch
};

// Copies the nodes and orders them. On failure, `outcome` has the cause and the node.
cudaError_t make_plan(cudaGraph_t graph, Plan &plan, cudaGraphInstantiateParams &outcome);

// Gives a new plan its streams and events.
void assign_lanes(Plan &plan);

// Enqueues all of its work. The plan must be a shared one, which does not change from now on while
// another pointer holds it.
cudaError_t launch_plan(const Plan &plan, cudaStream_t stream, bool free_first);

} // namespace cuda4cpu::api
