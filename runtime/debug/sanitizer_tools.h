// The sanitizers' public interface, and Valgrind's. Each function is null unless the program is
// linked with a sanitizer that has it.
#pragma once
#include "fiber/switch.h"
#include <cstddef>
#include <cstdint>

#define OPTIONAL __attribute__((weak, visibility("default")))
extern "C" {
OPTIONAL void __asan_poison_memory_region(const volatile void *address, size_t size);
OPTIONAL void __asan_unpoison_memory_region(const volatile void *address, size_t size);
OPTIONAL int __asan_address_is_poisoned(const volatile void *address);
OPTIONAL void __asan_set_error_report_callback(void (*callback)(const char *report));
OPTIONAL void *__asan_get_report_address();
OPTIONAL const char *__asan_locate_address(void *address, char *name, size_t name_size,
                                           void **region, size_t *region_size);
OPTIONAL void *__asan_addr_is_in_fake_stack(void *fake_stack, void *address, void **begin,
                                            void **end);
OPTIONAL void *__asan_get_current_fake_stack();
OPTIONAL void __lsan_do_leak_check();
OPTIONAL void __sanitizer_set_death_callback(void (*callback)());
// Prints a line wherever the sanitizer's reports go, which log_path may have made a file.
OPTIONAL void __sanitizer_report_error_summary(const char *line);
OPTIONAL void *__tsan_create_fiber(unsigned flags);
}
#undef OPTIONAL

namespace cuda4cpu::sanitize {

enum class Request : uintptr_t {
    running_on_valgrind = 0x1001,
    count_errors = 0x1201,
    print = 0x1403,
    make_inaccessible = 0x4d430000,
    make_undefined = 0x4d430001,
    make_defined = 0x4d430002,
    discard_block = 0x4d430003,
    create_block = 0x4d43000a,
};

template <class... Arguments> uintptr_t ask_valgrind(Request request, Arguments... arguments)
{
    const uintptr_t words[6] = {uintptr_t(request), uintptr_t(arguments)...};
    return cuda4cpu_valgrind_request(words);
}

} // namespace cuda4cpu::sanitize
