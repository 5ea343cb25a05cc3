// The variables and allocations that a bad address may have been meant for.
#pragma once
#include "base/line.h"
#include <cuda4cpu/debug_abi.h>

namespace cuda4cpu::sanitize {

struct Object {
    const char *name; // the variable, or the function that allocated it
    const char *space;
    uintptr_t start;
    size_t size;
    bool is_allocated = false;

    uintptr_t end() const { return start + size; }
    size_t distance_to(uintptr_t address) const
    {
        return address < start ? start - address : address > end() ? address - end() : 0;
    }
};

Object object_of(const debug::Allocation &allocation);

// Null if there are no allocations. Takes no lock.
const debug::Allocation *nearest_allocation(uintptr_t address);

// tile (256 bytes of shared memory at 0x7f00)
Line &operator<<(Line &line, const Object &object);

// 0x7f00 is 0 bytes after tile (...)
void write_relation(Line &line, uintptr_t address, const Object &object);

} // namespace cuda4cpu::sanitize
