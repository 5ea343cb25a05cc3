// Beginning and ending a stream's capture, and asking about it.
#include "api/graphs/capture.h"
#include "api/graphs/capture_state.h"
#include "api/streams.h"
#include <utility>

namespace cuda4cpu::api {
namespace {

cudaError_t begin(cudaStream_t stream, cudaGraph_t graph, Links frontier,
                  cudaStreamCaptureMode mode)
{
    StreamOrder order;
    TRY(find_order(stream, order));
    TRY(valid_if(unsigned(mode) <= cudaStreamCaptureModeRelaxed));
    if (order.id == StreamOrder::legacy) return cudaErrorStreamCaptureUnsupported;
    if (member_of(stream)) return cudaErrorIllegalState;
    Captures &all = the<Captures>();
    uint64_t id = ++all.last_id;
    Capture &capture = all.active[id] = {id,   graph ? graph : create_graph(), !graph,
                                         mode, std::this_thread::get_id(),     order.id};
    ++graph_at(capture.graph).captures;
    all.members[order.id] = {&capture, order.blocking, std::move(frontier)};
    return cudaSuccess;
}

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

cudaError_t end(cudaStream_t stream, cudaGraph_t *graph)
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

cudaStreamCaptureStatus status_of(const Member *member)
{
    if (!member) return cudaStreamCaptureStatusNone;
    return member->capture->is_valid() ? cudaStreamCaptureStatusActive
                                       : cudaStreamCaptureStatusInvalidated;
}

cudaError_t lend_frontier(Member &member, const cudaGraphNode_t **nodes,
                          const cudaGraphEdgeData **edges)
{
    member.nodes.clear();
    member.edges.clear();
    for (Link link : member.frontier) {
        if (!edges && !link.is_plain()) return cudaErrorLossyQuery;
        member.nodes.push_back(link.node);
        member.edges.push_back(link.data);
    }
    if (edges) *edges = member.edges.data();
    return answer(nodes, member.nodes.data());
}

} // namespace

void abandon_capture(cudaStream_t stream)
{
    Member *member = member_of(stream);
    if (member && member == &the<Captures>().members[member->capture->origin])
        finish(*member->capture, false);
}

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode)
{
    return call(__func__, [&] { return begin(stream, nullptr, {}, mode); });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *edges, size_t count,
                                          cudaStreamCaptureMode mode)
{
    return call(__func__, [&] {
        Links frontier;
        TRY(read_links(graph, dependencies, edges, count, frontier));
        return begin(stream, graph, std::move(frontier), mode);
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
    return releasing_call(__func__, [&] { return end(stream, graph); });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status)
{
    return call(__func__, [&] {
        Member *member = nullptr;
        TRY(look_up(stream, member));
        return answer(status, status_of(member));
    });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies,
                                     const cudaGraphEdgeData **edges, size_t *count)
{
    return call(__func__, [&] {
        Member *member = nullptr;
        TRY(look_up(stream, member));
        TRY(valid_if(dependencies || !edges));
        TRY(answer(status, status_of(member)));
        if (!member || !member->capture->is_valid()) return cudaSuccess;
        if (id) *id = member->capture->id;
        if (graph) *graph = member->capture->graph;
        if (count) *count = member->frontier.size();
        return dependencies ? lend_frontier(*member, dependencies, edges) : cudaSuccess;
    });
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *dependencies,
                                                const cudaGraphEdgeData *edges, size_t count,
                                                unsigned flags)
{
    return call(__func__, [&] {
        TRY(valid_if(flags <= cudaStreamSetCaptureDependencies));
        return with_member(stream, [&](Member &member) {
            Links links;
            TRY(read_links(member.capture->graph, dependencies, edges, count, links));
            if (flags == cudaStreamSetCaptureDependencies) member.frontier.clear();
            member.depend_on(links);
            return cudaSuccess;
        });
    });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    return call<Needs::nothing>(__func__, [&] {
        TRY(valid_if(mode && unsigned(*mode) <= cudaStreamCaptureModeRelaxed));
        std::swap(*mode, thread_capture_mode);
        return cudaSuccess;
    });
}
