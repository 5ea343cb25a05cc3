// Writes a graph in Graphviz's DOT language. A child graph or a branch is a cluster of its own.
#include "device/graphs/graph.h"
#include <cstdio>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

class DotWriter {
public:
    DotWriter(FILE *file, unsigned flags) : file(file), flags(flags) {}

    void write(cudaGraph_t graph)
    {
        std::fputs("digraph dot {\n", file);
        Vector<cudaGraph_t> graphs = {graph};
        for (size_t i = 0; i < graphs.size(); ++i) {
            std::fprintf(file, "subgraph cluster_%zu {\nlabel=\"graph_%zu\";\n", i + 1, i + 1);
            write_nodes(i + 1, graphs);
            std::fputs("}\n", file);
        }
        std::fputs("}\n", file);
    }

private:
    bool shows(unsigned flag) const { return flags & (flag | cudaGraphDebugDotFlagsVerbose); }

    void write_text(const char *text)
    {
        for (; *text; ++text) {
            if (*text == '"' || *text == '\\') std::fputc('\\', file);
            std::fputc(*text, file);
        }
    }

    // Appends the bodies that it meets to `graphs`.
    void write_nodes(size_t number, Vector<cudaGraph_t> &graphs)
    {
        const Graph &graph = graph_at(graphs[number - 1]);
        Map<cudaGraphNode_t, size_t> ids;
        for (cudaGraphNode_t node : graph.nodes) {
            size_t id = ids.size();
            ids[node] = id;
            const Work &work = node_at(node).work;
            std::fprintf(file, "\"graph_%zu_node_%zu\" [shape=box, label=\"%zu\\n", number, id, id);
            write_work(work);
            for (cudaGraph_t body : work.bodies) {
                graphs.push_back(body);
                std::fprintf(file, "\\ngraph_%zu", graphs.size());
            }
            if (shows(cudaGraphDebugDotFlagsHandles))
                std::fprintf(file, "\\nhandle %p", static_cast<void *>(node));
            std::fputs("\"];\n", file);
        }
        for (cudaGraphNode_t node : graph.nodes)
            for (Link from : node_at(node).dependencies)
                std::fprintf(file, "\"graph_%zu_node_%zu\" -> \"graph_%zu_node_%zu\";\n", number,
                             ids[from.node], number, ids[node]);
    }

    void write_kernel(const Work &work)
    {
        std::fputs("KERNEL\\n", file);
        if (!work.kernel()) return write_text(work.as<RoutineRun>().function);
        const auto &run = work.as<KernelRun>();
        write_text(shows(cudaGraphDebugDotFlagsKernelNodeParams) ? run.kernel.signature
                                                                 : run.kernel.name);
        if (shows(cudaGraphDebugDotFlagsKernelNodeParams)) {
            std::fprintf(file, "\\n<<<(%u, %u, %u), (%u, %u, %u), %zu>>>", run.grid.x, run.grid.y,
                         run.grid.z, run.block.x, run.block.y, run.block.z, run.dynamic_shared);
            if (run.site.file) {
                std::fputs("\\n", file);
                write_text(run.site.file);
                std::fprintf(file, ":%u", run.site.line);
            }
        }
        auto priority = work.attributes.find(cudaLaunchAttributePriority);
        if (shows(cudaGraphDebugDotFlagsKernelNodeAttributes) && priority != work.attributes.end())
            std::fprintf(file, "\\npriority %d", priority->second.priority);
    }

    void write_event(const char *title, cudaEvent_t event)
    {
        std::fputs(title, file);
        if (shows(cudaGraphDebugDotFlagsEventNodeParams))
            std::fprintf(file, "\\nevent %p", static_cast<void *>(event));
    }

    void write_work(const Work &work)
    {
        const cudaGraphNodeParams &given = work.parameters;
        switch (work.type()) {
        case cudaGraphNodeTypeKernel:
            write_kernel(work);
            break;
        case cudaGraphNodeTypeMemcpy: {
            const auto &copy = work.as<Copy>();
            const cudaExtent extent = copy.extent;
            std::fprintf(file, "MEMCPY\\n%cto%c", work.from_host ? 'H' : 'D',
                         work.to_host ? 'H' : 'D');
            if (shows(cudaGraphDebugDotFlagsMemcpyNodeParams))
                std::fprintf(file, "\\n%zu x %zu x %zu bytes from %p to %p", extent.width,
                             extent.height, extent.depth, static_cast<void *>(copy.from.first),
                             static_cast<void *>(copy.to.first));
            break;
        }
        case cudaGraphNodeTypeMemset:
            std::fputs("MEMSET", file);
            if (shows(cudaGraphDebugDotFlagsMemsetNodeParams))
                std::fprintf(file, "\\n%zu x %zu elements of size %u at %p\\nvalue %u",
                             given.memset.width, given.memset.height, given.memset.elementSize,
                             given.memset.dst, given.memset.value);
            break;
        case cudaGraphNodeTypeHost:
            std::fputs("HOST", file);
            if (shows(cudaGraphDebugDotFlagsHostNodeParams))
                std::fprintf(file, "\\nfunction %p, data %p",
                             reinterpret_cast<void *>(given.host.fn), given.host.userData);
            break;
        case cudaGraphNodeTypeEventRecord:
            write_event("EVENT_RECORD", given.eventRecord.event);
            break;
        case cudaGraphNodeTypeWaitEvent:
            write_event("EVENT_WAIT", given.eventWait.event);
            break;
        case cudaGraphNodeTypeMemAlloc:
            std::fprintf(file, "MEM_ALLOC\\n%zu bytes at %p", given.alloc.bytesize,
                         given.alloc.dptr);
            break;
        case cudaGraphNodeTypeMemFree:
            std::fprintf(file, "MEM_FREE\\n%p", given.free.dptr);
            break;
        case cudaGraphNodeTypeConditional: {
            constexpr const char *names[] = {"IF", "WHILE", "SWITCH"};
            std::fprintf(file, "CONDITIONAL\\n%s", names[given.conditional.type]);
            if (shows(cudaGraphDebugDotFlagsConditionalNodeParams))
                std::fprintf(file, "\\ncondition %#llx", given.conditional.handle);
            break;
        }
        default:
            std::fputs(work.is(cudaGraphNodeTypeGraph) ? "GRAPH" : "EMPTY", file);
        }
    }

    FILE *file;
    unsigned flags;
};

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path, unsigned flags)
{
    return call(__func__, [&] {
        TRY(valid_if(find_graph(graph) && path));
        FILE *file = std::fopen(path, "we");
        if (!file) return cudaErrorOperatingSystem;
        DotWriter(file, flags).write(graph);
        bool failed = std::ferror(file);
        return std::fclose(file) || failed ? cudaErrorOperatingSystem : cudaSuccess;
    });
}
