// Graphs that are built node by node.
#include "graphs.h"
#include <algorithm>
#include <random>

__device__ int table[4];

__global__ void stamp(int *clock, int *time) { *time = atomicAdd(clock, 1) + 1; }
__global__ void choose(cudaGraphConditionalHandle handle, const int *value)
{
    cudaGraphSetConditional(handle, *value);
}
__global__ void go_on_below(cudaGraphConditionalHandle handle, const int *number, int limit)
{
    cudaGraphSetConditional(handle, *number < limit);
}
__global__ void trap() { __trap(); }

void edges()
{
    Buffer<int> number(1);
    cudaGraph_t graph = new_graph(), other = new_graph();
    cudaGraphNode_t a = add_digit(graph, number.data, 1), b = add_digit(graph, number.data, 2),
                    c = add_digit(graph, number.data, 3, {b}),
                    foreign = add_digit(other, number.data, 9), node;
    EXPECT_OK(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    EXPECT(digits(graph, number) == 231);

    cudaGraphNode_t from[3], to[3], twice[] = {a, a};
    size_t count = 3;
    EXPECT_OK(cudaGraphGetRootNodes(graph, from, &count));
    EXPECT(count == 1 && from[0] == b && !from[1] && !from[2]);
    count = 3;
    EXPECT_OK(cudaGraphGetEdges(graph, from, to, nullptr, &count));
    EXPECT(count == 2 && !from[2] && !to[2]);
    for (int i = 0; i < 2; ++i) EXPECT(to[i] == (from[i] == b ? c : a));
    EXPECT_OK(cudaGraphNodeGetDependentNodes(b, to, nullptr, &count));
    EXPECT(count == 1 && to[0] == c);

    EXPECT_INVALID(cudaGraphAddDependencies(graph, &c, &a, nullptr, 1));
    EXPECT_INVALID(cudaGraphAddDependencies(graph, &a, &a, nullptr, 1));
    EXPECT_INVALID(cudaGraphAddDependencies(graph, &foreign, &a, nullptr, 1));
    EXPECT_INVALID(cudaGraphRemoveDependencies(graph, &b, &a, nullptr, 1));
    EXPECT_INVALID(cudaGraphAddEmptyNode(&node, graph, twice, 2));
    EXPECT_INVALID(cudaGraphAddEmptyNode(&node, graph, nullptr, 1));

    EXPECT_OK(cudaGraphAddDependencies(graph, &a, &b, nullptr, 1));
    cudaGraphExec_t executable;
    cudaGraphInstantiateParams outcome = {};
    EXPECT_INVALID(cudaGraphInstantiateWithParams(&executable, graph, &outcome));
    EXPECT(outcome.result_out == cudaGraphInstantiateInvalidStructure && outcome.errNode_out);
    EXPECT_OK(cudaGraphRemoveDependencies(graph, &b, &c, nullptr, 1));
    EXPECT(digits(graph, number) == 312);

    cudaGraph_t clone;
    EXPECT_OK(cudaGraphClone(&clone, graph));
    EXPECT_OK(cudaGraphNodeFindInClone(&node, b, clone));
    EXPECT_OK(cudaGraphDestroyNode(node));
    EXPECT_INVALID(cudaGraphNodeFindInClone(&node, b, clone));
    EXPECT(digits(clone, number) == 31);

    cudaGraphEdgeData early = {cudaGraphKernelNodePortProgrammatic,
                               0,
                               cudaGraphDependencyTypeProgrammatic,
                               {}},
                      data;
    EXPECT_OK(cudaGraphAddDependencies(graph, &c, &b, &early, 1));
    count = 3;
    EXPECT_ERROR(cudaErrorLossyQuery, cudaGraphGetEdges(graph, from, to, nullptr, &count));
    EXPECT_OK(cudaGraphRemoveDependencies(graph, &a, &b, nullptr, 1));
    count = 1;
    EXPECT_OK(cudaGraphNodeGetDependencies(b, from, &data, &count));
    EXPECT(from[0] == c && data.type == early.type);

    executable = instantiate(clone);
    EXPECT_OK(cudaGraphDestroy(clone));
    EXPECT(digits(executable, number) == 31);
    EXPECT_INVALID(cudaGraphDestroy(clone));
    EXPECT_OK(cudaGraphExecDestroy(executable));
    EXPECT_INVALID(cudaGraphLaunch(executable, 0));
}

void every_node_runs_once_after_its_dependencies()
{
    constexpr int count = 40;
    std::mt19937 random(1);
    for (unsigned round = 0; round < 20; ++round) {
        Buffer<int> clock(1), times(count);
        cudaGraph_t graph = new_graph();
        Nodes nodes(count);
        std::vector<int> place(count);
        for (int i = 0; i < count; ++i) place[i] = i;
        std::shuffle(place.begin(), place.end(), random);
        for (int i : place) {
            int *time = times.data + i;
            void *arguments[] = {&clock.data, &time};
            cudaKernelNodeParams parameters = {(void *)stamp, 1, 1, 0, arguments, nullptr};
            EXPECT_OK(cudaGraphAddKernelNode(&nodes[i], graph, nullptr, 0, &parameters));
        }
        std::vector<std::pair<int, int>> edges;
        for (int to = 0; to < count; ++to)
            for (int from = 0; from < to; ++from)
                if (random() % 40 < round) {
                    edges.push_back({from, to});
                    EXPECT_OK(
                        cudaGraphAddDependencies(graph, &nodes[from], &nodes[to], nullptr, 1));
                }
        EXPECT(digits(graph, clock) == count);
        std::vector<int> time = times.read();
        for (auto [from, to] : edges) EXPECT(0 < time[from] && time[from] < time[to]);
        EXPECT_OK(cudaGraphDestroy(graph));
    }
}

void kernels()
{
    Buffer<int> number(1);
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t node = add_digit(graph, number.data, 4),
                    second = add_digit(graph, number.data, 5, {node});
    cudaKernelNodeParams found;
    EXPECT_OK(cudaGraphKernelNodeGetParams(node, &found));
    EXPECT(found.func == (void *)append && *(int *)found.kernelParams[1] == 4);

    struct {
        int *number, digit;
    } packed = {number.data, 7};
    size_t size = sizeof packed;
    void *extra[] = {(void *)1, &packed, (void *)2, &size, nullptr};
    found.extra = extra;
    EXPECT_INVALID(cudaGraphKernelNodeSetParams(node, &found));
    found.kernelParams = nullptr;
    EXPECT_OK(cudaGraphKernelNodeSetParams(node, &found));
    EXPECT(digits(graph, number) == 75);
    found.blockDim = 2048;
    EXPECT_ERROR(cudaErrorInvalidConfiguration, cudaGraphKernelNodeSetParams(node, &found));

    cudaKernelNodeAttrValue value = {};
    value.priority = -1;
    EXPECT_OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePriority, &value));
    EXPECT_OK(cudaGraphKernelNodeCopyAttributes(second, node));
    value = {};
    EXPECT_OK(cudaGraphKernelNodeGetAttribute(second, cudaKernelNodeAttributePriority, &value));
    EXPECT(value.priority == -1);

    value.cooperative = 1;
    EXPECT_OK(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributeCooperative, &value));
    found.blockDim = 1;
    found.gridDim = 1 << 20;
    EXPECT_ERROR(cudaErrorCooperativeLaunchTooLarge, cudaGraphKernelNodeSetParams(node, &found));
}

void copies_fills_host_functions_and_events()
{
    Buffer<unsigned short> plane(8);
    int source[2] = {5, 6}, result[4] = {};
    cudaEvent_t start = new_event(), end = new_event();
    cudaGraph_t graph = new_graph();
    cudaGraphNode_t n[8], refused;
    cudaMemsetParams fill = {plane.data, 8, 0x1234, 2, 3, 2};
    cudaHostNodeParams host = {
        [](void *data) { static_cast<int *>(data)[0] = static_cast<int *>(data)[2] * 2; }, result};
    EXPECT_OK(cudaGraphAddEventRecordNode(&n[0], graph, nullptr, 0, start));
    EXPECT_OK(cudaGraphAddMemsetNode(&n[1], graph, &n[0], 1, &fill));
    EXPECT_OK(cudaGraphAddMemcpyNodeToSymbol(&n[2], graph, &n[0], 1, table, source, 8, 4,
                                             cudaMemcpyHostToDevice));
    EXPECT_OK(cudaGraphAddEmptyNode(&n[3], graph, &n[1], 2));
    EXPECT_OK(cudaGraphAddMemcpyNodeFromSymbol(&n[4], graph, &n[3], 1, result, table, 16, 0,
                                               cudaMemcpyDeviceToHost));
    EXPECT_OK(cudaGraphAddHostNode(&n[5], graph, &n[4], 1, &host));
    EXPECT_OK(cudaGraphAddEventWaitNode(&n[6], graph, &n[5], 1, start));
    EXPECT_OK(cudaGraphAddEventRecordNode(&n[7], graph, &n[6], 1, end));
    cudaGraphExec_t executable = instantiate(graph);
    source[1] = 7; // a node reads its source when it runs
    EXPECT_OK(cudaGraphLaunch(executable, new_stream()));
    EXPECT_OK(cudaEventSynchronize(end));
    EXPECT(result[0] == 14 && result[1] == 5 && result[3] == 0);
    EXPECT(plane.read() ==
           std::vector<unsigned short>{0x1234, 0x1234, 0x1234, 0, 0x1234, 0x1234, 0x1234, 0});
    float time = -1;
    EXPECT_OK(cudaEventElapsedTime(&time, start, end));
    EXPECT(time >= 0);

    cudaMemcpy3DParms copy;
    cudaEvent_t event;
    fill = {};
    EXPECT_OK(cudaGraphMemcpyNodeGetParams(n[2], &copy));
    EXPECT_OK(cudaGraphMemsetNodeGetParams(n[1], &fill));
    EXPECT_OK(cudaGraphEventWaitNodeGetEvent(n[6], &event));
    EXPECT(copy.srcPtr.ptr == source && copy.extent.width == 8 && fill.width == 3 &&
           event == start);
    EXPECT_INVALID(cudaGraphHostNodeGetParams(n[1], &host));
    EXPECT_INVALID(cudaGraphMemsetNodeSetParams(n[2], &fill));
    EXPECT_INVALID(cudaGraphAddMemcpyNode1D(&refused, graph, nullptr, 0, plane.data, result, 17,
                                            cudaMemcpyHostToDevice));
    EXPECT_INVALID(
        cudaGraphMemcpyNodeSetParamsToSymbol(n[2], table, source, 8, 12, cudaMemcpyHostToDevice));
    fill.elementSize = 3;
    EXPECT_INVALID(cudaGraphAddMemsetNode(&refused, graph, nullptr, 0, &fill));
    EXPECT(nodes_of(graph).size() == 8);
}

void children()
{
    Buffer<int> number(1);
    cudaGraph_t child = new_graph(), graph = new_graph(), inner;
    add_digit(child, number.data, 2);
    cudaGraphNode_t first = add_digit(graph, number.data, 1), node;
    EXPECT_OK(cudaGraphAddChildGraphNode(&node, graph, &first, 1, child));
    cudaGraphNode_t last = add_digit(graph, number.data, 4, {node});
    EXPECT_OK(cudaGraphChildGraphNodeGetGraph(node, &inner));
    add_digit(inner, number.data, 3, nodes_of(inner));
    EXPECT(nodes_of(child).size() == 1 && digits(graph, number) == 1234);
    EXPECT_INVALID(cudaGraphDestroy(inner));

    cudaGraphNodeParams moved = node_of(cudaGraphNodeTypeGraph);
    moved.graph = {child, cudaGraphChildGraphOwnershipMove};
    EXPECT_OK(cudaGraphAddNode(&node, graph, &last, nullptr, 1, &moved));
    EXPECT(digits(graph, number) == 12342);
    moved.graph.graph = graph;
    EXPECT_INVALID(cudaGraphAddNode(&node, child, nullptr, nullptr, 0, &moved));
    EXPECT_INVALID(cudaGraphDestroy(child));
}

// The digits of the branches that values 0 to 3 choose; 0 for none.
int branches_taken(cudaGraphConditionalNodeType type, unsigned size)
{
    Buffer<int> number(1), value(1);
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle handle;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&handle, graph));
    cudaStream_t stream = new_stream();
    capture(stream, [&] { choose<<<1, 1, 0, stream>>>(handle, value.data); }, graph);
    cudaGraph_t *bodies = add_conditional(graph, handle, type, size);
    for (unsigned i = 0; i < size; ++i) add_digit(bodies[i], number.data, i + 1);
    cudaGraphExec_t executable = instantiate(graph);
    int taken = 0;
    for (int i = 0; i < 4; ++i) {
        EXPECT_OK(cudaMemcpy(value.data, &i, sizeof i, cudaMemcpyHostToDevice));
        taken = taken * 10 + digits(executable, number);
    }
    return taken;
}

void conditionals()
{
    EXPECT(branches_taken(cudaGraphCondTypeIf, 1) == 111);
    EXPECT(branches_taken(cudaGraphCondTypeIf, 2) == 2111);
    EXPECT(branches_taken(cudaGraphCondTypeSwitch, 3) == 1230);

    Buffer<int> number(1);
    cudaGraph_t graph = new_graph(), clone;
    cudaGraphExec_t executable;
    cudaGraphConditionalHandle loop, inner;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&loop, graph, 1, cudaGraphCondAssignDefault));
    cudaGraphInstantiateParams outcome = {};
    EXPECT_INVALID(cudaGraphInstantiateWithParams(&executable, graph, &outcome));
    EXPECT(outcome.result_out == cudaGraphInstantiateConditionalHandleUnused);

    cudaGraph_t body = add_conditional(graph, loop, cudaGraphCondTypeWhile, 1)[0];
    EXPECT_OK(cudaGraphConditionalHandleCreate(&inner, body));
    cudaStream_t stream = new_stream();
    auto steps = [&] {
        append<<<1, 1, 0, stream>>>(number.data, 1);
        go_on_below<<<1, 1, 0, stream>>>(loop, number.data, 1000);
        go_on_below<<<1, 1, 0, stream>>>(inner, number.data, 10);
    };
    capture(stream, steps, body);
    add_digit(add_conditional(body, inner, cudaGraphCondTypeIf, 1)[0], number.data, 2);
    executable = instantiate(graph);
    EXPECT(digits(executable, number) == 1211 && digits(executable, number) == 1211);
    EXPECT_ERROR(cudaErrorNotSupported, cudaGraphClone(&clone, graph));
    EXPECT_OK(cudaGraphExecDestroy(executable));

    cudaGraphNode_t node;
    EXPECT_OK(cudaGraphAddEventRecordNode(&node, body, nullptr, 0, new_event()));
    EXPECT_ERROR(cudaErrorNotSupported,
                 cudaGraphInstantiateWithParams(&executable, graph, &outcome));
    EXPECT(outcome.errNode_out == node);
}

uint64_t footprint(cudaGraphMemAttributeType attribute)
{
    uint64_t bytes;
    EXPECT_OK(cudaDeviceGetGraphMemAttribute(0, attribute, &bytes));
    return bytes;
}

void memory()
{
    Buffer<int> number(1), source(1, 6);
    cudaGraph_t graph = new_graph(), freeing = new_graph(), clone;
    cudaMemAllocNodeParams parameters = allocation_of(1024);
    cudaGraphNode_t allocate, copy, release;
    EXPECT_OK(cudaGraphAddMemAllocNode(&allocate, graph, nullptr, 0, &parameters));
    int *block = static_cast<int *>(parameters.dptr), value = 0;
    EXPECT_OK(cudaGraphAddMemcpyNode1D(&copy, graph, &allocate, 1, block, source.data, 4,
                                       cudaMemcpyDeviceToDevice));
    add_digit(graph, block, 7, {copy});
    EXPECT_INVALID(cudaGraphMemcpyNodeSetParams1D(copy, block + 256 - 1, &parameters, 8,
                                                  cudaMemcpyHostToDevice));
    EXPECT_INVALID(cudaGraphAddMemFreeNode(&release, graph, nullptr, 0, number.data));
    EXPECT_ERROR(cudaErrorNotSupported, cudaGraphClone(&clone, graph));
    EXPECT_ERROR(cudaErrorNotSupported, cudaGraphDestroyNode(copy));
    EXPECT_ERROR(cudaErrorNotSupported,
                 cudaGraphAddChildGraphNode(&release, freeing, nullptr, 0, graph));

    cudaGraphExec_t executable = instantiate(graph), second;
    EXPECT_ERROR(cudaErrorNotSupported, cudaGraphInstantiate(&second, graph, 0));
    EXPECT_INVALID(cudaMemcpy(&value, block, 4, cudaMemcpyDeviceToHost));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT_INVALID(cudaGraphLaunch(executable, 0));
    EXPECT_OK(cudaFree(block));
    EXPECT_INVALID(cudaFree(block));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT_OK(cudaFreeAsync(block, 0));

    EXPECT_OK(cudaGraphAddMemFreeNode(&release, freeing, nullptr, 0, block));
    EXPECT_INVALID(cudaGraphAddMemFreeNode(&release, graph, nullptr, 0, block));
    second = instantiate(freeing);
    EXPECT_INVALID(cudaGraphLaunch(second, 0));
    EXPECT_OK(cudaGraphLaunch(executable, 0));
    EXPECT_OK(cudaGraphLaunch(second, 0));

    EXPECT_OK(cudaGraphExecDestroy(executable));
    executable = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    for (int i = 0; i < 2; ++i) EXPECT_OK(cudaGraphLaunch(executable, 0));
    for (cudaGraphExec_t each : {executable, second}) EXPECT_OK(cudaGraphExecDestroy(each));
    for (cudaGraph_t each : {graph, freeing}) EXPECT_OK(cudaGraphDestroy(each));
    EXPECT_OK(cudaMemcpy(&value, block, 4, cudaMemcpyDeviceToHost));
    EXPECT(value == 67);
    EXPECT_OK(cudaFree(block));
    EXPECT(footprint(cudaGraphMemAttrReservedMemCurrent) >= 1024);
    EXPECT_OK(cudaDeviceGraphMemTrim(0));
    EXPECT(footprint(cudaGraphMemAttrReservedMemCurrent) == 0 &&
           footprint(cudaGraphMemAttrUsedMemHigh) >= 1024);
    uint64_t zero = 0;
    EXPECT_OK(cudaDeviceSetGraphMemAttribute(0, cudaGraphMemAttrUsedMemHigh, &zero));
    EXPECT(footprint(cudaGraphMemAttrUsedMemHigh) == 0);
}

void node_updates()
{
    Buffer<int> number(1), values(4, 1, 1);
    cudaGraph_t graph = new_graph(), child = new_graph();
    cudaGraphNode_t copy, nested, inner = add_digit(child, number.data, 3);
    EXPECT_OK(cudaGraphAddMemcpyNode1D(&copy, graph, nullptr, 0, number.data, values.data, 4,
                                       cudaMemcpyDefault));
    cudaGraphNode_t kernel = add_digit(graph, number.data, 2, {copy});
    EXPECT_OK(cudaGraphAddChildGraphNode(&nested, graph, &kernel, 1, child));
    cudaGraphExec_t executable = instantiate(graph);

    Append eight(number.data, 8), nine(number.data, 9);
    EXPECT_OK(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, number.data, values.data + 3, 4,
                                                 cudaMemcpyDefault));
    EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &eight));
    EXPECT_OK(cudaGraphKernelNodeSetParams(inner, &nine));
    EXPECT_OK(cudaGraphExecChildGraphNodeSetParams(executable, nested, child));
    EXPECT(digits(executable, number) == 489 && digits(graph, number) == 123);

    unsigned enabled = 1;
    EXPECT_OK(cudaGraphNodeSetEnabled(executable, kernel, 0));
    EXPECT_OK(cudaGraphNodeGetEnabled(executable, kernel, &enabled));
    EXPECT(!enabled && digits(executable, number) == 49);
    EXPECT_INVALID(cudaGraphNodeSetEnabled(executable, nested, 0));
    EXPECT_INVALID(cudaGraphExecKernelNodeSetParams(executable, copy, &eight));
    EXPECT_INVALID(cudaGraphExecKernelNodeSetParams(executable, inner, &eight));
    EXPECT_INVALID(cudaGraphExecMemcpyNodeSetParams1D(executable, copy, number.data, &enabled, 4,
                                                      cudaMemcpyDefault));
    add_digit(child, number.data, 1);
    EXPECT_INVALID(cudaGraphExecChildGraphNodeSetParams(executable, nested, child));
}

void whole_updates()
{
    Buffer<int> number(1);
    cudaGraph_t graph = new_graph(), backwards = new_graph();
    cudaGraphNode_t first = add_digit(graph, number.data, 1);
    add_digit(graph, number.data, 2, {first});
    cudaGraphExec_t executable = instantiate(graph);

    // Nodes are paired by their edges, not by the order of their creation.
    cudaGraphNode_t late = add_digit(backwards, number.data, 4),
                    early = add_digit(backwards, number.data, 3), empty;
    cudaGraphExecUpdateResultInfo info;
    auto refused = [&](cudaGraphExecUpdateResult result) {
        EXPECT_ERROR(cudaErrorGraphExecUpdateFailure,
                     cudaGraphExecUpdate(executable, backwards, &info));
        EXPECT(info.result == result);
    };
    refused(cudaGraphExecUpdateErrorTopologyChanged);
    EXPECT_OK(cudaGraphAddDependencies(backwards, &early, &late, nullptr, 1));
    EXPECT_OK(cudaGraphExecUpdate(executable, backwards, &info));
    EXPECT(info.result == cudaGraphExecUpdateSuccess && digits(executable, number) == 34);

    Append five(number.data, 5);
    EXPECT_OK(cudaGraphExecKernelNodeSetParams(executable, first, &five));
    EXPECT_OK(cudaGraphAddEmptyNode(&empty, backwards, &early, 1));
    refused(cudaGraphExecUpdateErrorTopologyChanged);
    EXPECT(!info.errorNode);
    EXPECT_OK(cudaGraphDestroyNode(late));
    refused(cudaGraphExecUpdateErrorNodeTypeChanged);
    EXPECT(info.errorNode == empty && digits(executable, number) == 54);
}

int destroyed;
struct Resource {
    ~Resource() { ++destroyed; }
};

void user_objects()
{
    cudaGraph_t graph = new_graph(), clone;
    cudaUserObject_t object;
    EXPECT_OK(cudaUserObjectCreate(&object, new Resource, 2, cudaUserObjectNoDestructorSync));
    EXPECT_OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    EXPECT_INVALID(cudaUserObjectRelease(object, 2));
    EXPECT_OK(cudaUserObjectRelease(object));
    EXPECT_OK(cudaGraphClone(&clone, graph));
    EXPECT_OK(cudaGraphReleaseUserObject(graph, object));
    cudaGraphExec_t executable = instantiate(clone);
    EXPECT_OK(cudaGraphDestroy(clone));
    EXPECT(destroyed == 0);
    EXPECT_OK(cudaGraphExecDestroy(executable));
    EXPECT(destroyed == 1);
    EXPECT_INVALID(cudaUserObjectRetain(object));
}

void a_failure_ends_a_loop_and_a_reset_destroys_graphs()
{
    cudaGraph_t graph = new_graph();
    cudaGraphConditionalHandle forever;
    EXPECT_OK(cudaGraphConditionalHandleCreate(&forever, graph, 1, cudaGraphCondAssignDefault));
    cudaStream_t stream = new_stream();
    capture(
        stream, [&] { trap<<<1, 1, 0, stream>>>(); },
        add_conditional(graph, forever, cudaGraphCondTypeWhile, 1)[0]);
    cudaGraphExec_t executable = instantiate(graph);
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    EXPECT(cudaStreamSynchronize(stream) == cudaErrorLaunchFailure);
    EXPECT_OK(cudaDeviceReset());
    EXPECT_INVALID(cudaGraphLaunch(executable, 0));
}

int main()
{
    edges();
    every_node_runs_once_after_its_dependencies();
    kernels();
    copies_fills_host_functions_and_events();
    children();
    conditionals();
    memory();
    node_updates();
    whole_updates();
    user_objects();
    a_failure_ends_a_loop_and_a_reset_destroys_graphs();
}
