#include "device/variables.h"
#include "debug/sanitizer_hooks.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/observer.h"
#include <cstring>

namespace cuda4cpu::api {
namespace {

struct Listing {
    unsigned count = 0; // an inline variable is listed by each source that defines it
    size_t size = 0;
    Vector<char> initial; // empty if all zeros
};
using Listings = Map<void *, Listing>;

// The variables' addresses, by those of their shadows.
using Shadows = Map<const void *, void *>;

bool all_zeros(const char *bytes, size_t size)
{
    return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, size - 1) == 0;
}

} // namespace

void list_variable(const ListedVariable &row)
{
    if (row.size == 0) return;
    auto *bytes = static_cast<char *>(row.address);
    Listing &listing = the<Listings>()[bytes];
    if (listing.count++ == 0) {
        listing.size = row.size;
        if (!all_zeros(bytes, row.size)) listing.initial.assign(bytes, bytes + row.size);
        const auto kind = debug::MemoryKind(row.kind);
        sanitize::guard_variable(list_memory(bytes, row.size, kind, row.name, row.red_zone), row);
    }
    if (the<Shadows>().emplace(row.shadow, bytes).second && row.shadow != bytes && observer)
        observer->shadow_listed(row.shadow, bytes);
}

void unlist_variable(const ListedVariable &row)
{
    auto listed = the<Listings>().find(row.address);
    if (listed == the<Listings>().end() || --listed->second.count) return;
    for (auto shadow = the<Shadows>().begin(); shadow != the<Shadows>().end();) {
        const bool is_its = shadow->second == row.address;
        if (is_its && shadow->first != row.address && observer)
            observer->reservation_ends(shadow->first);
        shadow = is_its ? the<Shadows>().erase(shadow) : std::next(shadow);
    }
    sanitize::unguard_variable(row.address);
    if (Allocation *allocation = allocation_at(row.address)) release(*allocation);
    the<Listings>().erase(listed);
}

cudaError_t check_symbol(const void *&symbol, size_t offset, size_t size)
{
    const auto found = the<Shadows>().find(symbol);
    if (found == the<Shadows>().end()) return cudaErrorInvalidSymbol;
    symbol = found->second;
    const size_t available = the<Listings>().at(found->second).size;
    if (offset <= available && size <= available - offset) return cudaSuccess;
    if (observer) observer->range_refused(symbol, offset + size);
    return cudaErrorInvalidValue;
}

void restore_variables()
{
    // Only a variable that has changed is written, which leaves most pages untouched.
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
