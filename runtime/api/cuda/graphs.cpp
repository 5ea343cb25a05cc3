// Graphs, their edges, and the user objects and memory that they hold.
#include "device/call.h"
#include "device/graph_memory.h"
#include "device/graphs/graph.h"
#include <algorithm>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// Gives the number of links, or as many as the arrays hold. Spare entries are cleared.
cudaError_t list(const Links &links, cudaGraphNode_t *nodes, cudaGraphEdgeData *edges,
                 size_t *count)
{
    TRY(valid_if(count && (nodes || !edges)));
    if (!nodes) return answer(count, links.size());
    for (size_t i = 0; i < *count; ++i) {
        Link link = i < links.size() ? links[i] : Link{};
        if (!edges && !link.is_plain()) return cudaErrorLossyQuery;
        nodes[i] = link.node;
        if (edges) edges[i] = link.data;
    }
    return answer(count, std::min(*count, links.size()));
}

cudaError_t list_nodes(cudaGraph_t graph, bool roots_only, cudaGraphNode_t *nodes, size_t *count)
{
    TRY(valid_if(find_graph(graph)));
    Links links;
    for (cudaGraphNode_t node : graph_at(graph).nodes)
        if (!roots_only || node_at(node).dependencies.empty()) links.push_back({node, {}});
    return list(links, nodes, nullptr, count);
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned flags)
{
    return call(__func__, [&] {
        TRY(valid_if(graph && flags == 0));
        return answer(graph, create_graph());
    });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    return releasing_call(__func__, [&] {
        TRY(valid_if(find_graph(graph) && !graph_at(graph).parent));
        if (graph_at(graph).captures) return cudaErrorIllegalState;
        destroy_graph(graph);
        return cudaSuccess;
    });
}

cudaError_t cudaGraphClone(cudaGraph_t *copy, cudaGraph_t graph)
{
    return call(__func__, [&] {
        TRY(valid_if(copy && find_graph(graph)));
        if (!can_be_cloned(graph_at(graph))) return cudaErrorNotSupported;
        return answer(copy, clone(graph_at(graph)));
    });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t node, cudaGraph_t copy)
{
    return call(__func__, [&] {
        TRY(valid_if(find_node(node) && find_graph(copy) && graph_at(copy).clones.count(node)));
        cudaGraphNode_t twin = graph_at(copy).clones[node];
        return find_node(twin) ? answer(found, twin) : cudaErrorInvalidValue;
    });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle)
{
    return releasing_call(__func__, [&] { return destroy_node(handle); });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType *type)
{
    return call(__func__, [&] {
        TRY(valid_if(find_node(node)));
        return answer(type, node_at(node).work.type());
    });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return call(__func__, [&] { return list_nodes(graph, false, nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes, size_t *count)
{
    return call(__func__, [&] { return list_nodes(graph, true, nodes, count); });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count)
{
    return call(__func__, [&] {
        TRY(valid_if(find_graph(graph) && count && !from == !to));
        Links sources, targets;
        for (cudaGraphNode_t node : graph_at(graph).nodes)
            for (Link source : node_at(node).dependencies) {
                sources.push_back(source);
                targets.push_back({node, {}});
            }
        size_t room = *count;
        TRY(list(sources, from, edges, count));
        return list(targets, to, nullptr, &room);
    });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                         cudaGraphEdgeData *edges, size_t *count)
{
    return call(__func__, [&] {
        TRY(valid_if(find_node(node)));
        return list(node_at(node).dependencies, nodes, edges, count);
    });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t *nodes,
                                           cudaGraphEdgeData *edges, size_t *count)
{
    return call(__func__, [&] {
        TRY(valid_if(find_node(node)));
        return list(node_at(node).dependents, nodes, edges, count);
    });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                     size_t count)
{
    return call(__func__, [&] { return change_edges(true, graph, from, to, edges, count); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, const cudaGraphEdgeData *edges,
                                        size_t count)
{
    return call(__func__, [&] { return change_edges(false, graph, from, to, edges, count); });
}

cudaError_t cudaUserObjectCreate(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                                 unsigned count, unsigned flags)
{
    return call(__func__, [&] { return create_user_object(object, data, destroy, count, flags); });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t object, unsigned count)
{
    return call(__func__, [&] { return add_references(program_references(), object, count); });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t object, unsigned count)
{
    return releasing_call(__func__,
                          [&] { return drop_references(program_references(), object, count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count,
                                      unsigned flags)
{
    return call(__func__, [&] {
        Graph *holder = find_graph(graph);
        TRY(valid_if(holder && flags <= cudaGraphUserObjectMove));
        TRY(add_references(holder->user_objects, object, count));
        if (!flags || !drop_references(program_references(), object, count)) return cudaSuccess;
        drop_references(holder->user_objects, object, count); // the program has too few to move
        return cudaErrorInvalidValue;
    });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object, unsigned count)
{
    return releasing_call(__func__, [&] {
        Graph *holder = find_graph(graph);
        return holder ? drop_references(holder->user_objects, object, count)
                      : cudaErrorInvalidValue;
    });
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
    return call(__func__, [&] { return trim_graph_memory(device); });
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void *value)
{
    return call(__func__, [&] { return get_graph_memory_attribute(device, attribute, value); });
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void *value)
{
    return call(__func__, [&] { return set_graph_memory_attribute(device, attribute, value); });
}

cudaError_t cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                                             unsigned initial, unsigned flags)
{
    return call(__func__, [&] { return create_condition(handle, graph, initial, flags); });
}
