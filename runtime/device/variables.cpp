#include "device/variables.h"
#include "base/segments.h"
#include "debug/sanitizer_hooks.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/observer.h"
#include <cstring>
#include <cuda4cpu/launch.h>

namespace cuda4cpu::api {
namespace {

struct Listing {
    unsigned count = 0; // an inline variable is listed by each source that defines it
    size_t size = 0;
    Vector<char> initial; // empty if all zeros
};
using Listings = Map<void *, Listing>;

unsigned sources_with_unlisted_variables = 0;

bool all_zeros(const char *bytes, size_t size)
{
    return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0;
}

const Allocation *variable_at(const void *symbol)
{
    const Allocation *found = allocation_at(symbol);
    return found && found->is_variable() ? found : nullptr;
}

} // namespace

size_t unlisted_variable_bytes(const void *address)
{
    return sources_with_unlisted_variables && !allocation_around(address)
               ? static_bytes_from(address)
               : 0;
}

cudaError_t check_symbol(const void *symbol, size_t offset, size_t size)
{
    const Allocation *variable = variable_at(symbol);
    size_t available = variable ? variable->size : unlisted_variable_bytes(symbol);
    if (available == 0) return cudaErrorInvalidSymbol;
    if (offset <= available && size <= available - offset) return cudaSuccess;
    if (observer) observer->range_refused(symbol, offset + size);
    return cudaErrorInvalidValue;
}

void restore_variables()
{
    // Only a variable that has changed is written, since a const one is in read-only memory.
    for (const auto &[address, listing] : the<Listings>()) {
        auto *bytes = static_cast<char *>(address);
        if (listing.initial.empty()) {
            if (!all_zeros(bytes, listing.size)) std::memset(bytes, 0, listing.size);
        } else if (std::memcmp(bytes, listing.initial.data(), listing.size) != 0) {
            std::memcpy(bytes, listing.initial.data(), listing.size);
        }
    }
}

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

cuda4cpu::Variable::Variable(const volatile void *address, size_t size, const char *name,
                             debug::MemoryKind kind, const volatile int &red_zone)
    : address(address)
{
    if (size == 0) return;
    std::lock_guard lock(state_mutex);
    auto *bytes = static_cast<char *>(const_cast<void *>(address));
    Listing &listing = the<Listings>()[bytes];
    if (listing.count++) return;
    listing.size = size;
    if (!all_zeros(bytes, size)) listing.initial.assign(bytes, bytes + size);
    const size_t room = red_zone > 0 ? red_zone : 0;
    sanitize::guard_variable(list_memory(bytes, size, kind, name, room), red_zone);
}

cuda4cpu::Variable::Variable() : address(nullptr)
{
    std::lock_guard lock(state_mutex);
    ++sources_with_unlisted_variables;
}

cuda4cpu::Variable::~Variable()
{
    std::lock_guard lock(state_mutex);
    if (!address) --sources_with_unlisted_variables;
    auto listed = the<Listings>().find(const_cast<void *>(address));
    if (listed == the<Listings>().end() || --listed->second.count) return;
    sanitize::unguard_variable(address);
    if (Allocation *allocation = allocation_at(listed->first)) release(*allocation);
    the<Listings>().erase(listed);
}

cudaError_t cudaGetSymbolAddress(void **pointer, const void *symbol)
{
    return call(__func__, [&] {
        TRY(check_symbol(symbol, 0, 0));
        return answer(pointer, const_cast<void *>(symbol));
    });
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
    return call(__func__, [&] {
        TRY(check_symbol(symbol, 0, 0));
        const Allocation *variable = variable_at(symbol);
        return variable ? answer(size, variable->size) : cudaErrorNotSupported;
    });
}
