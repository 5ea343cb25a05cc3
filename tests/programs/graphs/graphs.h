// Shared by the programs that test graphs.
#pragma once
#include "api/api.h"

using Nodes = std::vector<cudaGraphNode_t>;

// The result shows which nodes ran, and in which order.
static __global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

struct Append : cudaKernelNodeParams {
    int *number, digit;
    void *arguments[2] = {&number, &digit};

    Append(int *number, int digit) : cudaKernelNodeParams(), number(number), digit(digit)
    {
        func = (void *)append;
        kernelParams = arguments;
    }
};

inline cudaGraph_t new_graph()
{
    cudaGraph_t graph;
    EXPECT_OK(cudaGraphCreate(&graph, 0));
    return graph;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking)
{
    cudaStream_t stream;
    EXPECT_OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

inline cudaEvent_t new_event()
{
    cudaEvent_t event;
    EXPECT_OK(cudaEventCreate(&event));
    return event;
}

inline cudaGraphNode_t add_digit(cudaGraph_t graph, int *number, int digit, const Nodes &after = {})
{
    cudaGraphNode_t node;
    Append parameters(number, digit);
    EXPECT_OK(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &parameters));
    return node;
}

inline Nodes nodes_of(cudaGraph_t graph)
{
    size_t count = 0;
    EXPECT_OK(cudaGraphGetNodes(graph, nullptr, &count));
    Nodes nodes(count);
    EXPECT_OK(cudaGraphGetNodes(graph, nodes.data(), &count));
    return nodes;
}

inline Nodes dependencies_of(cudaGraphNode_t node)
{
    Nodes nodes(16);
    size_t count = nodes.size();
    EXPECT_OK(cudaGraphNodeGetDependencies(node, nodes.data(), nullptr, &count));
    nodes.resize(count);
    return nodes;
}

inline cudaGraphNodeType type_of(cudaGraphNode_t node)
{
    cudaGraphNodeType type;
    EXPECT_OK(cudaGraphNodeGetType(node, &type));
    return type;
}

inline cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0)
{
    cudaGraphExec_t executable;
    EXPECT_OK(cudaGraphInstantiate(&executable, graph, flags));
    return executable;
}

// Launches it on a number that starts as 0.
inline int digits(cudaGraphExec_t executable, const Buffer<int> &number)
{
    EXPECT_OK(cudaMemset(number.data, 0, sizeof(int)));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    return number.read()[0];
}

inline int digits(cudaGraph_t graph, const Buffer<int> &number)
{
    cudaGraphExec_t executable = instantiate(graph);
    int result = digits(executable, number);
    EXPECT_OK(cudaGraphExecDestroy(executable));
    return result;
}

template <class Enqueue>
cudaGraph_t capture(cudaStream_t stream, Enqueue enqueue, cudaGraph_t into = nullptr)
{
    const cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal;
    EXPECT_OK(into ? cudaStreamBeginCaptureToGraph(stream, into, nullptr, nullptr, 0, mode)
                   : cudaStreamBeginCapture(stream, mode));
    enqueue();
    cudaGraph_t graph;
    EXPECT_OK(cudaStreamEndCapture(stream, &graph));
    return graph;
}

inline cudaMemAllocNodeParams allocation_of(size_t size)
{
    cudaMemAllocNodeParams parameters = {};
    parameters.poolProps.allocType = cudaMemAllocationTypePinned;
    parameters.poolProps.location.type = cudaMemLocationTypeDevice;
    parameters.bytesize = size;
    return parameters;
}

inline cudaGraphNodeParams node_of(cudaGraphNodeType type)
{
    cudaGraphNodeParams parameters = {};
    parameters.type = type;
    return parameters;
}

// It depends on all the nodes so far. Gives its bodies.
inline cudaGraph_t *add_conditional(cudaGraph_t graph, cudaGraphConditionalHandle handle,
                                    cudaGraphConditionalNodeType type, unsigned size)
{
    cudaGraphNodeParams parameters = node_of(cudaGraphNodeTypeConditional);
    parameters.conditional = {handle, type, size, nullptr};
    cudaGraphNode_t node;
    Nodes all = nodes_of(graph);
    EXPECT_OK(cudaGraphAddNode(&node, graph, all.data(), nullptr, all.size(), &parameters));
    return parameters.conditional.phGraph_out;
}
