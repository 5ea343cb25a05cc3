// The scheduler's short cut for threads that go from one wait straight to the next.
//
// When a barrier or a warp function releases its threads, they mostly all come to another wait of
// the same kind, in the order in which they stand in the ready queue. While they do, each only
// fills in its own record and switches to the next, and the last one starts the first again. That
// leaves out a third of a wait's stores, which are what limits its speed.
//
// The queues stay as they were when the first thread was taken to run. Whatever else needs them
// calls Worker::leave_lap() first, which brings them up to date. The records that a debugger reads
// are always true, and so is the order of the threads.
#pragma once
#include <cuda4cpu/warp.h>

namespace cuda4cpu {

struct Lap {
    static constexpr Site no_site = {nullptr, UINT32_MAX, UINT32_MAX};
    static constexpr auto no_op = WarpOp(UINT8_MAX), converging = WarpOp(UINT8_MAX - 1);

    debug::Fiber *first = nullptr; // null outside a lap

    // Of a whole block: the barrier that the first thread has come to.
    Site site = no_site;

    // Of a warp: the call that released its lanes, or `converging`.
    debug::Fiber *last = nullptr;
    uint64_t mask = 0, lanes = 0;
    WarpOp op = no_op;
};

} // namespace cuda4cpu
