// The table of all memory that the device knows, which debuggers read as well.
#pragma once
#include "device/handles.h"
#include <cuda4cpu/debug_abi.h>
#include <cuda_runtime_api.h>

struct CUctx_st;

namespace cuda4cpu::api {

using debug::MemoryKind;

constexpr size_t device_alignment = 256;

struct GraphMemory;

struct Allocation : debug::Allocation {
    unsigned flags = 0;           // as given to cudaHostAlloc or cudaHostRegister
    cudaMemPool_t pool = nullptr; // if it came from one
    uint64_t id = 0;              // counts the process's allocations from 1
    bool is_mapping = false;      // of virtual memory, whose owner unlists it
    bool syncs_memory_operations = false;
    CUctx_st *context = nullptr;               // in which it was made
    std::shared_ptr<GraphMemory> graph_memory; // if an allocation node made it
    // The hints on managed memory. An entry holds from its offset up to the hint's next entry.
    Map<std::pair<int, size_t>, int> hints;

    size_t offset_of(const void *inside) const
    {
        return reinterpret_cast<uintptr_t>(inside) - reinterpret_cast<uintptr_t>(address);
    }
    bool holds(const void *inside, size_t bytes) const { return bytes <= size - offset_of(inside); }

    bool is_host() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }
    bool is_managed() const
    {
        return kind == MemoryKind::managed || kind == MemoryKind::managed_variable;
    }
    bool is_variable() const
    {
        return kind == MemoryKind::device_variable || kind == MemoryKind::constant_variable ||
               kind == MemoryKind::managed_variable;
    }
};

// The allocation that has this byte, or null.
Allocation *allocation_around(const void *address);

// The allocation that starts here, or null.
Allocation *allocation_at(const void *address);

// Some allocation that has a byte of this range, or null.
Allocation *allocation_overlapping(const void *address, size_t size);

// Lists memory that the program owns.
Allocation &list_memory(void *address, size_t size, MemoryKind kind, const char *name,
                        size_t red_zone = 0);

// Makes and lists memory for the current API call. A size of 0 gives a null pointer.
cudaError_t allocate(void **pointer, size_t size, MemoryKind kind);

// Stores the program's call stack at the current API call.
void note_call_stack(debug::Allocation &allocation);

// Takes it off the list, and frees it unless the program owns it.
void release(Allocation &allocation);

// Is told of each allocation whose addresses are given up. Null until there is a texture or a
// surface.
extern void (*on_memory_freed)(const debug::Allocation &allocation);

// The error for freeing a pointer that the current call cannot free.
cudaError_t refuse_free(const void *pointer);

// Releases everything but the variables.
void release_all_allocations();

size_t bytes_in_use(MemoryKind kind);
size_t free_device_memory();

} // namespace cuda4cpu::api
