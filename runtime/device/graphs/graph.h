// Graphs as the program builds them: nodes, and the edges between them.
#pragma once
#include "device/graphs/user_objects.h"
#include "device/graphs/work.h"

namespace cuda4cpu::api {

// One end of an edge.
struct Link {
    cudaGraphNode_t node;
    cudaGraphEdgeData data;

    bool is_plain() const { return !data.from_port && !data.to_port && !data.type; }
    bool operator==(const Link &other) const
    {
        return node == other.node && data.from_port == other.data.from_port &&
               data.to_port == other.data.to_port && data.type == other.data.type;
    }
};
using Links = Vector<Link>;

struct Node {
    cudaGraph_t graph;
    Work work;
    Links dependencies, dependents;
};

struct Graph {
    Set<cudaGraphNode_t> nodes;                    // handles grow, so the oldest comes first
    cudaGraph_t parent = nullptr;                  // whose node owns this graph
    Map<cudaGraphNode_t, cudaGraphNode_t> clones;  // by the node that each was cloned from
    Vector<std::shared_ptr<Condition>> conditions; // that were created for it
    UserObjects user_objects;
    bool has_memory_nodes = false, has_conditionals = false; // here or in a body
    unsigned captures = 0;                                   // that are adding to it
    std::weak_ptr<void> instance;                            // its newest executable graph
};

Graph *find_graph(cudaGraph_t graph);
Node *find_node(cudaGraphNode_t node);

// For a handle that is known to be good.
inline Graph &graph_at(cudaGraph_t graph) { return *find_graph(graph); }
inline Node &node_at(cudaGraphNode_t node) { return *find_node(node); }

cudaGraph_t create_graph();
void destroy_graph(cudaGraph_t graph);

// Reads the program's list of distinct nodes of `graph`. `edges` may be null.
cudaError_t read_links(cudaGraph_t graph, const cudaGraphNode_t *nodes,
                       const cudaGraphEdgeData *edges, size_t count, Links &links);

// Adds a node, with the bodies that its work calls for.
cudaError_t add_node(cudaGraph_t graph, const Links &dependencies, Work work,
                     cudaGraphNode_t &node);

// Replaces the work of a node with other work of its type.
cudaError_t change_node(cudaGraphNode_t node, Work work);

void reset_graphs();

bool can_be_cloned(const Graph &graph);
cudaGraph_t clone(const Graph &original);

// Adds or removes all of the edges, or none.
cudaError_t change_edges(bool add, cudaGraph_t graph, const cudaGraphNode_t *from,
                         const cudaGraphNode_t *to, const cudaGraphEdgeData *edges, size_t count);

cudaError_t destroy_node(cudaGraphNode_t handle);

} // namespace cuda4cpu::api
