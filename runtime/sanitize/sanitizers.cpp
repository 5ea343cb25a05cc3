#include "sanitize/sanitizers.h"
#include "base/messages.h"
#include "debug/sanitizer_tools.h"
#include "exec/worker.h"
#include "sanitize/context.h"
#include "sanitize/leak_roots.h"
#include "sanitize/red_zones.h"
#include <cstdlib>
#include <cstring>
#include <cuda4cpu/qualifiers.h>

namespace cuda4cpu::sanitize {
namespace {

bool exiting;

void print(const Line &line) { __sanitizer_report_error_summary(line.c_str()); }

void print_thread(const char *where)
{
    Line line = own_line();
    write_thread(line << "the error " << where << " is in ", *busy_worker);
    print(line);
}

void print_binary()
{
    Line line = own_line();
    write_binary(line, *busy_worker);
    print(line);
}

void print_relation(uintptr_t address, const Object &object)
{
    Line line = own_line();
    write_relation(line, address, object);
    print(line);
}

// ASan knows a heap block's bounds but not what it is for, and nothing of our red zones.
void print_object(void *address)
{
    if (auto variable = variable_near(uintptr_t(address)))
        return print_relation(uintptr_t(address), *variable);
    void *region = nullptr;
    size_t size = 0;
    __asan_locate_address(address, nullptr, 0, &region, &size);
    const debug::Allocation *allocation = nearest_allocation(uintptr_t(region));
    if (allocation && allocation->address == region)
        print_relation(uintptr_t(address), object_of(*allocation));
}

void after_asan_report(const char *report)
{
    if (busy_worker) print_thread("above");
    if (void *address = __asan_get_report_address()) print_object(address);
    if (!busy_worker) return;
    if (std::strstr(report, "AddressSanitizer: stack-overflow")) {
        Line line = own_line();
        write_stack_help(line);
        print(line);
    }
    print_binary();
}

// Without ASan, UBSan and LeakSanitizer catch the signals.
void before_death()
{
    if (!busy_worker || exiting) return;
    print_thread("above");
    print_binary();
}

} // namespace

void attach_to_sanitizers()
{
    if (__tsan_create_fiber) {
        print_report("cuda4cpu: error: ThreadSanitizer cannot follow CUDA threads; link without "
                     "-fsanitize=thread, and find races with cuda4cpu-check\n");
        std::_Exit(2);
    }
    if (__asan_set_error_report_callback)
        __asan_set_error_report_callback(after_asan_report);
    else if (__sanitizer_set_death_callback)
        __sanitizer_set_death_callback(before_death);
    if (__lsan_do_leak_check) {
        std::atexit([] {
            exiting = true;
            keep_parked_stacks_reachable();
        });
    }
}

} // namespace cuda4cpu::sanitize

// UBSan calls this just before it prints a report.
extern "C" CUDA4CPU_EXPORT void __ubsan_on_report()
{
    if (cuda4cpu::busy_worker) cuda4cpu::sanitize::print_thread("below");
}
