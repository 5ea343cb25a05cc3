// The usual ways in which a thread starts and ends once its block has fibers. Each is one switch,
// and leaves every other case to worker.cpp.
#include "exec/worker.h"
#include <cuda4cpu/launch.h>

namespace cuda4cpu {

uint64_t Worker::park_and_start_next(Fiber *self)
{
    if (started_ == size_ || !stacks_.has_idle_fiber()) return park_slowly(self);
    Fiber *next = &registry_[order_[started_++]];
    next->stack = stacks_.take_free();
    next->stack_pointer = stacks_.idle_fiber(next->stack);
    next->state = FiberState::ready;
    make_running(next);
    return cuda4cpu_switch(&self->stack_pointer, next->stack_pointer, true);
}

inline uint64_t Worker::hand_over()
{
    // Under a debugger or a sanitizer, each thread gets a call of the kernel to itself.
    if (!running || is_observed()) return false;
    if (ready_.empty() || lap_.first) return hand_over_slowly();
    const uint32_t stack = running->stack;
    remove(running, FiberState::ended);
    stacks_.give_back(stack);
    return switch_quietly(&stacks_.idle_fiber(stack), ready_.pop());
}

uint64_t hand_over_fiber() { return busy_worker->hand_over(); }

} // namespace cuda4cpu
