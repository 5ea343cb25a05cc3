// The few routines that each architecture provides, in switch_ARCH.S. A context is the stack
// pointer of a parked fiber, which has its registers on its stack.
#pragma once
#include <cstdint>

#pragma GCC visibility push(hidden)
extern "C" {

// Parks the caller in *save and goes on in `context`, whose own call returns `value`.
uint64_t cuda4cpu_switch(void **save, void *context, uint64_t value);

// A context that calls entry(argument), which must not return, on the stack below `top`.
// Backtraces run on from there into the context that *launcher holds at the time.
void *cuda4cpu_prepare(void *top, void (*entry)(void *), void *argument, void *const *launcher);

// Calls function(argument), having stored the caller's context for cuda4cpu_prepare's `launcher`.
void cuda4cpu_call_with_context(void **save, void (*function)(void *), void *argument);

// Makes a Valgrind client request: its code and five arguments. Gives 0 outside Valgrind.
uintptr_t cuda4cpu_valgrind_request(const uintptr_t request[6]);
}
#pragma GCC visibility pop

// Each stack has a page of its own, and a block has more of them than the TLB holds.
__attribute__((always_inline)) inline void prefetch_context(const void *context)
{
    __builtin_prefetch(context);
    __builtin_prefetch(static_cast<const char *>(context) + 64);
}
