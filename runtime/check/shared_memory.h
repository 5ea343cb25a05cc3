// The regions of one worker's shared memory.
#pragma once
#include "check/regions.h"

namespace cuda4cpu::check {

class SharedMemory {
public:
    // On the worker's own thread.
    void begin_launch(const debug::Worker &worker);

    // The region that reaches an address, or null.
    Region *find(uintptr_t address)
    {
        if (last_ && last_->reach.has(address)) return last_;
        return extent_.has(address) ? look_up(address) : nullptr;
    }

    // When the worker's thread ends, or a library has been unloaded.
    void clear();

private:
    Region &add(Range bytes, Range reach, Space space, const char *name);
    Region *look_up(uintptr_t address);

    Map<uintptr_t, Region> by_reach_;
    Range extent_;
    Region *dynamic_ = nullptr, *last_ = nullptr;
    size_t listed_serial_ = 0;
};

} // namespace cuda4cpu::check
