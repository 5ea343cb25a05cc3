#include "device/heap.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/observer.h"
#include "device/settings.h"
#include <cuda4cpu/builtins.h>

namespace cuda4cpu::api {
namespace {
bool heap_used = false;
}

cudaError_t allocate_on_heap(void **pointer, size_t size)
{
    heap_used = true;
    TRY(answer(pointer, nullptr));
    if (size > device_limit(cudaLimitMallocHeapSize) - bytes_in_use(MemoryKind::device_heap))
        return cudaErrorMemoryAllocation;
    return allocate(pointer, size, MemoryKind::device_heap);
}

cudaError_t free_on_heap(void *pointer)
{
    if (!pointer) return cudaSuccess;
    Allocation *allocation = allocation_at(pointer);
    if (!allocation || allocation->kind != MemoryKind::device_heap) return refuse_free(pointer);
    release(*allocation);
    return cudaSuccess;
}

bool heap_has_been_used() { return heap_used; }
void reset_heap() { heap_used = false; }

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

void *cuda4cpu_malloc(size_t size)
{
    if (!cuda4cpu_on_device) return std::malloc(size);
    std::lock_guard lock(state_mutex);
    current_call = {"malloc", __builtin_return_address(0)};
    void *pointer = nullptr;
    allocate_on_heap(&pointer, size);
    return pointer;
}

// As on a GPU, it gives null when the heap is full.
void *cuda4cpu_new(size_t size) { return cuda4cpu_malloc(size ? size : 1); }

void cuda4cpu_free(void *pointer)
{
    if (cuda4cpu_on_device) {
        std::unique_lock lock(state_mutex);
        current_call = {"free", __builtin_return_address(0)};
        Allocation *allocation = allocation_around(pointer);
        if (allocation && allocation->kind == MemoryKind::device_heap &&
            allocation->address == pointer)
            return release(*allocation);
        if (pointer && observer) return observer->free_refused(pointer);
        if (allocation) {
            lock.unlock();
            cuda4cpu::fatal("a kernel freed a pointer that no malloc in a kernel returned");
        }
    }
    // In a kernel this is null or a second free, which libc and the sanitizers diagnose.
    std::free(pointer);
}
