#include "debug/sanitizer_hooks.h"
#include "sanitize/crash.h"
#include "sanitize/red_zones.h"
#include "sanitize/sanitizers.h"
#include "sanitize/valgrind.h"
#include <pthread.h>

namespace cuda4cpu::sanitize {
namespace {

__thread bool thread_is_prepared;

void thread_ends(void *)
{
    unguard_shared();
    remove_signal_stack();
    thread_is_prepared = false;
}

// The process is prepared at its first launch and not at its start, so that the handlers which
// main installs come first.
void prepare_thread()
{
    static const pthread_key_t key = [] {
        attach_to_sanitizers();
        install_crash_handler();
        pthread_key_t made = 0;
        pthread_key_create(&made, thread_ends);
        return made;
    }();
    add_signal_stack();
    thread_is_prepared = true;
    pthread_setspecific(key, &thread_is_prepared);
}

} // namespace

void worker_joins(const debug::Launch &launch)
{
    if (!thread_is_prepared) prepare_thread();
    guard_shared(launch);
    pass_over_valgrind_errors();
}

} // namespace cuda4cpu::sanitize
