#include "sanitize/leak_roots.h"
#include "base/storage.h"
#include "debug/records.h"
#include "debug/sanitizer_tools.h"
#include "exec/order.h"
#include "exec/worker.h"

namespace cuda4cpu::sanitize {
namespace {

// The stacks' words are copied into one reachable block. Root regions would do as well, but
// LeakSanitizer reads the whole of /proc/self/maps for each, and there are thousands.
struct Roots : Vector<void *> {};

void keep(void *begin, void *end, void *fake_stack)
{
    // Volatile, as ASan's memcpy would object to the red zones.
    for (auto *word = static_cast<void *volatile *>(begin); word < end; ++word) {
        void *value = *word, *frame = nullptr, *frame_end = nullptr;
        the<Roots>().push_back(value);
        // To catch use after return, ASan keeps a function's variables off the real stack.
        if (fake_stack && __asan_addr_is_in_fake_stack(fake_stack, value, &frame, &frame_end))
            keep(frame, frame_end, nullptr);
    }
}

// Another worker may still be running, so a stack pointer counts only if it is on its stack.
void keep_stack(const Stacks &stacks, uint32_t stack, void *stack_pointer)
{
    if (stack > Stacks::home) return;
    const debug::StackRange range = stacks.ranges()[stack];
    if (stack_pointer >= range.low && stack_pointer < range.high)
        keep(stack_pointer, range.high, stacks.fake_stack(stack));
}

} // namespace

void keep_parked_stacks_reachable()
{
    // A block that went on would allocate after its stacks have been copied.
    if (busy_worker) busy_worker->wind_down_grid();
    for (const debug::Worker *worker = cuda4cpu_debug.workers; worker; worker = worker->next) {
        const debug::Launch *launch = worker->launch;
        if (!launch) continue;
        const Stacks &stacks = static_cast<const Worker *>(worker)->fiber_stacks();
        keep_stack(stacks, Stacks::home, launch->host_frame);
        for (uint64_t rank = 0; worker->running && rank < volume(launch->block); ++rank) {
            const debug::Fiber &thread = worker->fibers[rank];
            if (thread.state != debug::FiberState::not_started &&
                thread.state != debug::FiberState::ended)
                keep_stack(stacks, thread.stack, thread.stack_pointer);
        }
        // Without ASan nothing tells LeakSanitizer of even the running fiber.
        for (uint32_t stack = 0; worker == busy_worker && stack < stacks.count(); ++stack)
            keep_stack(stacks, stack, __builtin_frame_address(0));
    }
}

} // namespace cuda4cpu::sanitize
