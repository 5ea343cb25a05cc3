// The memory of allocation nodes. Its address is fixed when the node is made, but it is an
// allocation only from the time that the node runs until it is freed.
#pragma once
#include "device/allocations.h"

namespace cuda4cpu::api {

struct GraphMemory {
    GraphMemory(void *address, size_t size) : address(address), size(size) {}
    GraphMemory(const GraphMemory &) = delete;
    ~GraphMemory();

    void *address;
    size_t size;
    debug::Allocation origin = {}; // the call that made the node
    cudaGraph_t owner = nullptr;
    bool freed_by_owner = false, freed_by_others = false; // which graphs have a free node for it
    bool unfreed = false; // its node has been enqueued, and no free since then
};

cudaError_t reserve_graph_memory(size_t size, std::shared_ptr<GraphMemory> &memory);

// The reservation that has this byte, or null.
std::shared_ptr<GraphMemory> graph_memory_around(const void *address);

// Its node runs now.
void list_graph_memory(const std::shared_ptr<GraphMemory> &memory);

// It is being freed, and stays reserved.
void unlist_graph_memory(GraphMemory &memory);

// Notes a free that the program asks for, if this is the unfreed memory of a graph.
bool claim_graph_memory(const void *address);

void reset_graph_memory();

// The footprint of all graphs.
cudaError_t trim_graph_memory(int device);
cudaError_t get_graph_memory_attribute(int device, cudaGraphMemAttributeType attribute,
                                       void *value);
cudaError_t set_graph_memory_attribute(int device, cudaGraphMemAttributeType attribute,
                                       void *value);

} // namespace cuda4cpu::api
