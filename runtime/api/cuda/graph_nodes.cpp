// The functions for each type of node. All of them turn their arguments into a Request, and then
// add a node, change one in a graph, or change one in an executable graph.
#include "device/copies.h"
#include "device/graphs/executables.h"
#include "device/graphs/graph.h"
#include "device/launches.h"
#include <cstring>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

struct Request {
    cudaGraphNodeParams parameters;
    cudaError_t error;

    cudaError_t make(Work &work) const { return error ? error : make_work(parameters, work); }
};

// The member of cudaGraphNodeParams for each type has the layout of that type's own struct.
template <class Given> Request request(cudaGraphNodeType type, const Given *given)
{
    Request made = {{type, {}, {}, 0}, valid_if(given)};
    if (given) std::memcpy(made.parameters.reserved1, given, sizeof *given);
    return made;
}

template <class Given> cudaError_t get(cudaGraphNode_t handle, cudaGraphNodeType type, Given *given)
{
    Node *node = find_node(handle);
    TRY(valid_if(node && node->work.is(type) && given));
    std::memcpy(static_cast<void *>(given), parameters_of(node->work).reserved1, sizeof *given);
    return cudaSuccess;
}

Request any(const cudaGraphNodeParams *given)
{
    return given ? Request{*given, cudaSuccess} : Request{{}, cudaErrorInvalidValue};
}

Request kernel(const cudaKernelNodeParams *given)
{
    return request(cudaGraphNodeTypeKernel, given);
}
Request fill(const cudaMemsetParams *given) { return request(cudaGraphNodeTypeMemset, given); }
Request host(const cudaHostNodeParams *given) { return request(cudaGraphNodeTypeHost, given); }

Request record(cudaEvent_t event)
{
    cudaEventRecordNodeParams given = {event};
    return request(cudaGraphNodeTypeEventRecord, &given);
}

Request wait(cudaEvent_t event)
{
    cudaEventWaitNodeParams given = {event};
    return request(cudaGraphNodeTypeWaitEvent, &given);
}

Request child(cudaGraph_t graph)
{
    cudaChildGraphNodeParams given = {graph, cudaGraphChildGraphOwnershipClone};
    return request(cudaGraphNodeTypeGraph, &given);
}

Request copy(const cudaMemcpy3DParms *parameters)
{
    if (!parameters) return any(nullptr);
    cudaMemcpyNodeParams given = {0, {}, *parameters};
    return request(cudaGraphNodeTypeMemcpy, &given);
}

Request copy(const void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    cudaMemcpy3DParms given = {};
    given.dstPtr = {const_cast<void *>(to), size, size, 1};
    given.srcPtr = {const_cast<void *>(from), size, size, 1};
    given.extent = {size, 1, 1};
    given.kind = kind;
    return copy(&given);
}

Request to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                  cudaMemcpyKind kind)
{
    if (cudaError_t error = check_copy_to_symbol(symbol, size, offset, kind)) return {{}, error};
    return copy(static_cast<const char *>(symbol) + offset, from, size, kind);
}

Request from_symbol(void *to, const void *symbol, size_t size, size_t offset, cudaMemcpyKind kind)
{
    if (cudaError_t error = check_copy_from_symbol(symbol, size, offset, kind)) return {{}, error};
    return copy(to, static_cast<const char *>(symbol) + offset, size, kind);
}

cudaError_t add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies,
                size_t count, const Request &request, const cudaGraphEdgeData *edges = nullptr)
{
    TRY(valid_if(node));
    Work work;
    TRY(request.make(work));
    Links links;
    TRY(read_links(graph, dependencies, edges, count, links));
    return add_node(graph, links, std::move(work), *node);
}

cudaError_t set(cudaGraphNode_t node, const Request &request)
{
    Work work;
    TRY(request.make(work));
    return change_node(node, std::move(work));
}

cudaError_t set(cudaGraphExec_t executable, cudaGraphNode_t node, const Request &request)
{
    Work work;
    TRY(request.make(work));
    return change_step(executable, node, std::move(work));
}

Work *kernel_work(cudaGraphNode_t handle)
{
    Node *node = find_node(handle);
    return node && node->work.is(cudaGraphNodeTypeKernel) ? &node->work : nullptr;
}

// The others belong to streams, or are edges in a graph.
bool is_node_attribute(cudaLaunchAttributeID id)
{
    switch (id) {
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributeCooperative:
    case cudaLaunchAttributeClusterDimension:
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
    case cudaLaunchAttributePriority:
    case cudaLaunchAttributeMemSyncDomainMap:
    case cudaLaunchAttributeMemSyncDomain:
    case cudaLaunchAttributePreferredClusterDimension:
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
    case cudaLaunchAttributePreferredSharedMemoryCarveout:
    case cudaLaunchAttributeNvlinkUtilCentricScheduling:
        return true;
    default:
        return false;
    }
}

} // namespace
} // namespace cuda4cpu::api

#define LIST(...) __VA_ARGS__

// Defines the three functions that take `parameters` for a node, and make `request` of them.
#define NODE_FUNCTIONS(Add, Set, SetInExecutable, parameters, request)                             \
    cudaError_t Add(cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, \
                    size_t count, LIST parameters)                                                 \
    {                                                                                              \
        return call(__func__, [&] { return add(node, graph, dependencies, count, request); });     \
    }                                                                                              \
    cudaError_t Set(cudaGraphNode_t node, LIST parameters)                                         \
    {                                                                                              \
        return call(__func__, [&] { return set(node, request); });                                 \
    }                                                                                              \
    cudaError_t SetInExecutable(cudaGraphExec_t executable, cudaGraphNode_t node, LIST parameters) \
    {                                                                                              \
        return call(__func__, [&] { return set(executable, node, request); });                     \
    }

#define NODE_GETTER(Get, type, Result)                                                             \
    cudaError_t Get(cudaGraphNode_t node, std::add_pointer_t<Result> result)                       \
    {                                                                                              \
        return call(__func__, [&] { return get(node, type, result); });                            \
    }

// clang-format off
NODE_FUNCTIONS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams,
               cudaGraphExecKernelNodeSetParams, (const cudaKernelNodeParams *given), kernel(given))
NODE_FUNCTIONS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams,
               cudaGraphExecMemcpyNodeSetParams, (const cudaMemcpy3DParms *given), copy(given))
NODE_FUNCTIONS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
               cudaGraphExecMemcpyNodeSetParams1D,
               (void *to, const void *from, size_t size, cudaMemcpyKind kind),
               copy(to, from, size, kind))
NODE_FUNCTIONS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
               cudaGraphExecMemcpyNodeSetParamsToSymbol,
               (const void *to, const void *from, size_t size, size_t offset, cudaMemcpyKind kind),
               to_symbol(to, from, size, offset, kind))
NODE_FUNCTIONS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
               cudaGraphExecMemcpyNodeSetParamsFromSymbol,
               (void *to, const void *from, size_t size, size_t offset, cudaMemcpyKind kind),
               from_symbol(to, from, size, offset, kind))
NODE_FUNCTIONS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams,
               cudaGraphExecMemsetNodeSetParams, (const cudaMemsetParams *given), fill(given))
NODE_FUNCTIONS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams,
               cudaGraphExecHostNodeSetParams, (const cudaHostNodeParams *given), host(given))
NODE_FUNCTIONS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
               cudaGraphExecEventRecordNodeSetEvent, (cudaEvent_t event), record(event))
NODE_FUNCTIONS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
               cudaGraphExecEventWaitNodeSetEvent, (cudaEvent_t event), wait(event))

NODE_GETTER(cudaGraphKernelNodeGetParams, cudaGraphNodeTypeKernel, cudaKernelNodeParams)
NODE_GETTER(cudaGraphMemsetNodeGetParams, cudaGraphNodeTypeMemset, cudaMemsetParams)
NODE_GETTER(cudaGraphHostNodeGetParams, cudaGraphNodeTypeHost, cudaHostNodeParams)
NODE_GETTER(cudaGraphEventRecordNodeGetEvent, cudaGraphNodeTypeEventRecord, cudaEvent_t)
NODE_GETTER(cudaGraphEventWaitNodeGetEvent, cudaGraphNodeTypeWaitEvent, cudaEvent_t)
NODE_GETTER(cudaGraphChildGraphNodeGetGraph, cudaGraphNodeTypeGraph, cudaGraph_t)
NODE_GETTER(cudaGraphMemAllocNodeGetParams, cudaGraphNodeTypeMemAlloc, cudaMemAllocNodeParams)
// clang-format on

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms *parameters)
{
    return call(__func__, [&] {
        cudaMemcpyNodeParams found;
        TRY(get(node, cudaGraphNodeTypeMemcpy, &found));
        return answer(parameters, found.copyParams);
    });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer)
{
    return call(__func__,
                [&] { return get(node, cudaGraphNodeTypeMemFree, static_cast<void **>(pointer)); });
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *node, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies, const cudaGraphEdgeData *edges,
                             size_t count, cudaGraphNodeParams *given)
{
    return call(__func__, [&] {
        TRY(add(node, graph, dependencies, count, any(given), edges));
        const cudaGraphNodeParams made = parameters_of(node_at(*node).work);
        if (made.type == cudaGraphNodeTypeMemAlloc) given->alloc.dptr = made.alloc.dptr;
        if (made.type == cudaGraphNodeTypeConditional) given->conditional = made.conditional;
        return cudaSuccess;
    });
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams *given)
{
    return releasing_call(__func__, [&] { return set(node, any(given)); });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams *given)
{
    return call(__func__, [&] { return set(executable, node, any(given)); });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t count)
{
    return call(__func__, [&] {
        return add(node, graph, dependencies, count, {Work().parameters, cudaSuccess});
    });
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                       const cudaGraphNode_t *dependencies, size_t count,
                                       cudaGraph_t body)
{
    return call(__func__, [&] { return add(node, graph, dependencies, count, child(body)); });
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t body)
{
    return call(__func__, [&] { return set(executable, node, child(body)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                     const cudaGraphNode_t *dependencies, size_t count,
                                     cudaMemAllocNodeParams *given)
{
    return call(__func__, [&] {
        TRY(add(node, graph, dependencies, count, request(cudaGraphNodeTypeMemAlloc, given)));
        return answer(&given->dptr, node_at(*node).work.parameters.alloc.dptr);
    });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t graph,
                                    const cudaGraphNode_t *dependencies, size_t count,
                                    void *pointer)
{
    return call(__func__, [&] {
        return add(node, graph, dependencies, count, request(cudaGraphNodeTypeMemFree, &pointer));
    });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            cudaKernelNodeAttrValue *value)
{
    return call(__func__, [&] {
        TRY(valid_if(kernel_work(node) && is_node_attribute(id)));
        return answer(value, kernel_work(node)->attributes[id]);
    });
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID id,
                                            const cudaKernelNodeAttrValue *value)
{
    return call(__func__, [&] {
        TRY(valid_if(kernel_work(node) && is_node_attribute(id) && value));
        TRY(check_attribute({id, {}, *value}));
        KernelAttributes attributes = kernel_work(node)->attributes;
        attributes[id] = *value;
        return set_attributes(*kernel_work(node), attributes);
    });
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from)
{
    return call(__func__, [&] {
        TRY(valid_if(kernel_work(to) && kernel_work(from)));
        return set_attributes(*kernel_work(to), kernel_work(from)->attributes);
    });
}
