// Beginning and ending a stream's capture.
#include "device/capture.h"
#include "device/graphs/capture_state.h"
#include "device/streams.h"
#include <utility>

namespace cuda4cpu::api {
namespace {

// Whether the stream where it began has come to depend on the work of all the others.
bool is_joined(const Capture &capture)
{
    Set<cudaGraphNode_t> reached;
    for (Links open = the<Captures>().members[capture.origin].frontier; !open.empty();) {
        cudaGraphNode_t node = open.back().node;
        open.pop_back();
        const Links &earlier = node_at(node).dependencies;
        if (reached.insert(node).second) open.insert(open.end(), earlier.begin(), earlier.end());
    }
    for (const auto &[id, member] : the<Captures>().members)
        if (member.capture == &capture)
            for (Link link : member.frontier)
                if (!reached.count(link.node)) return false;
    return true;
}

// Destroys the capture's own graph unless it is to be kept.
void finish(Capture &capture, bool keep_graph)
{
    auto &members = the<Captures>().members;
    for (auto next = members.begin(); next != members.end();)
        next = next->second.capture == &capture ? members.erase(next) : std::next(next);
    if (Graph *graph = find_graph(capture.graph)) --graph->captures;
    if (capture.owns_graph && !keep_graph) destroy_graph(capture.graph);
    the<Captures>().active.erase(uint64_t(capture.id));
}

} // namespace

void GraphCapturer::abandon_capture(cudaStream_t stream)
{
    Member *member = member_of(stream);
    if (member && member == &the<Captures>().members[member->capture->origin])
        finish(*member->capture, false);
}

cudaError_t begin_capture(cudaStream_t stream, cudaGraph_t graph, Links frontier,
                          cudaStreamCaptureMode mode)
{
    StreamOrder order;
    TRY(find_order(stream, order));
    TRY(valid_if(unsigned(mode) <= cudaStreamCaptureModeRelaxed));
    if (order.id == StreamOrder::legacy) return cudaErrorStreamCaptureUnsupported;
    if (member_of(stream)) return cudaErrorIllegalState;
    capturer = &the<GraphCapturer>();
    Captures &all = the<Captures>();
    uint64_t id = ++all.last_id;
    Capture &capture = all.active[id] = {id,   graph ? graph : create_graph(), !graph,
                                         mode, std::this_thread::get_id(),     order.id};
    ++graph_at(capture.graph).captures;
    all.members[order.id] = {&capture, order.blocking, std::move(frontier)};
    return cudaSuccess;
}

cudaError_t end_capture(cudaStream_t stream, cudaGraph_t *graph)
{
    if (graph) *graph = nullptr;
    StreamOrder order;
    TRY(find_order(stream, order));
    Member *member = member_of(stream);
    if (!member) return cudaErrorIllegalState;
    Capture &capture = *member->capture;
    if (capture.origin != order.id) return capture.invalidate(cudaErrorStreamCaptureUnmatched);

    cudaError_t error = cudaSuccess;
    if (capture.mode != cudaStreamCaptureModeRelaxed &&
        capture.thread != std::this_thread::get_id())
        error = cudaErrorStreamCaptureWrongThread;
    else if (!capture.is_valid())
        error = cudaErrorStreamCaptureInvalidated;
    else if (!is_joined(capture))
        error = cudaErrorStreamCaptureUnjoined;
    if (graph && !error) *graph = capture.graph;
    finish(capture, graph && !error);
    return error;
}

} // namespace cuda4cpu::api
