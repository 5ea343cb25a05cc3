#include "device/graph_memory.h"
#include "debug/sanitizer_tools.h"
#include "device/call.h"
#include "device/observer.h"
#include "device/properties.h"
#include <algorithm>
#include <cstring>
#include <utility>

namespace cuda4cpu::api {
namespace {

using Reservations = Map<const void *, std::weak_ptr<GraphMemory>>;

// As on a GPU, freed memory counts until it is trimmed.
struct Footprint {
    uint64_t live = 0, held = 0, used_high = 0, reserved_high = 0;
} footprint;

// An observer gets room to see overruns in. The sanitizers make their own.
size_t red_zone() { return observer ? size_t(64) << 10 : 0; }

// The memory never goes back to the heap between launches, so the sanitizers have to be told.
void set_accessible(const GraphMemory &memory, bool accessible)
{
    using sanitize::Request;
    auto mark = accessible ? __asan_unpoison_memory_region : __asan_poison_memory_region;
    if (mark) mark(memory.address, memory.size);
    sanitize::ask_valgrind(accessible ? Request::make_undefined : Request::make_inaccessible,
                           memory.address, memory.size);
}

uint64_t *high_water_mark(cudaGraphMemAttributeType attribute)
{
    if (attribute == cudaGraphMemAttrUsedMemHigh) return &footprint.used_high;
    return attribute == cudaGraphMemAttrReservedMemHigh ? &footprint.reserved_high : nullptr;
}

} // namespace

GraphMemory::~GraphMemory()
{
    the<Reservations>().erase(address);
    if (observer) observer->reservation_ends(address);
    set_accessible(*this, true);
    std::free(static_cast<char *>(address) - red_zone());
}

cudaError_t reserve_graph_memory(size_t size, std::shared_ptr<GraphMemory> &memory)
{
    void *address = nullptr;
    if (size > device_properties().totalGlobalMem ||
        posix_memalign(&address, device_alignment, size + 2 * red_zone()))
        return cudaErrorMemoryAllocation;
    address = static_cast<char *>(address) + red_zone();
    memory = share<GraphMemory>(address, size);
    memory->origin.name = current_call.function;
    note_call_stack(memory->origin);
    the<Reservations>().emplace(address, memory);
    set_accessible(*memory, false);
    return cudaSuccess;
}

std::shared_ptr<GraphMemory> graph_memory_around(const void *address)
{
    auto after = the<Reservations>().upper_bound(address);
    if (after == the<Reservations>().begin()) return nullptr;
    auto memory = std::prev(after)->second.lock();
    return uintptr_t(address) - uintptr_t(memory->address) < memory->size ? memory : nullptr;
}

void list_graph_memory(const std::shared_ptr<GraphMemory> &memory)
{
    const debug::Allocation &origin = memory->origin;
    Allocation &allocation =
        list_memory(memory->address, memory->size, MemoryKind::device, origin.name, red_zone());
    std::copy_n(origin.stack, origin.stack_depth, allocation.stack);
    allocation.stack_depth = origin.stack_depth;
    allocation.graph_memory = memory;
    set_accessible(*memory, true);
    if (observer) std::memset(memory->address, 0, memory->size); // as its own new memory is
    footprint.live += memory->size;
    footprint.held = std::max(footprint.held, footprint.live);
    footprint.used_high = std::max(footprint.used_high, footprint.held);
    footprint.reserved_high = std::max(footprint.reserved_high, footprint.held);
}

void unlist_graph_memory(GraphMemory &memory)
{
    footprint.live -= memory.size;
    set_accessible(memory, false);
}

bool claim_graph_memory(const void *address)
{
    auto memory = graph_memory_around(address);
    return memory && memory->address == address && std::exchange(memory->unfreed, false);
}

void reset_graph_memory() { footprint = {}; }

cudaError_t trim_graph_memory(int device)
{
    TRY(check_device(device));
    return answer(&footprint.held, footprint.live);
}

cudaError_t get_graph_memory_attribute(int device, cudaGraphMemAttributeType attribute, void *value)
{
    TRY(check_device(device));
    TRY(valid_if(unsigned(attribute) <= cudaGraphMemAttrReservedMemHigh));
    const uint64_t *mark = high_water_mark(attribute);
    return answer(static_cast<uint64_t *>(value), mark ? *mark : footprint.held);
}

cudaError_t set_graph_memory_attribute(int device, cudaGraphMemAttributeType attribute, void *value)
{
    TRY(check_device(device));
    TRY(valid_if(value && *static_cast<uint64_t *>(value) == 0)); // a mark can only be reset
    return answer(high_water_mark(attribute), footprint.held);
}

} // namespace cuda4cpu::api
