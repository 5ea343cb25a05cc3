// Library functions that touch the program's memory. driver/cuda4cpu_driver/steps/checking.py sends
// instrumented code's calls here.
#include "check/hooks.h"
#include "device/heap.h"
#include <cmath>
#include <cstring>

using namespace cuda4cpu::check;

namespace cuda4cpu::check {
namespace {

inline __attribute__((always_inline)) void *move(Spot spot, void *to, const void *from, size_t size)
{
    check_access(spot, from, size, Access::read);
    check_access(spot, to, size, Access::write);
    return std::memmove(to, from, size);
}

template <class... Results> void check_results(Spot spot, Results *...results)
{
    (check_access(spot, results, sizeof *results, Access::write), ...);
}

} // namespace
} // namespace cuda4cpu::check

CUDA4CPU_HOOK void *__tsan_memcpy(void *to, const void *from, size_t size)
{
    return move(CUDA4CPU_CALLING_SPOT, to, from, size);
}

CUDA4CPU_HOOK void *__tsan_memmove(void *to, const void *from, size_t size)
{
    return move(CUDA4CPU_CALLING_SPOT, to, from, size);
}

CUDA4CPU_HOOK void *__tsan_memset(void *to, int value, size_t size)
{
    check_access(CUDA4CPU_CALLING_SPOT, to, size, Access::write);
    return std::memset(to, value, size);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and lists.
#define WITH_RESULTS(Result, name, parameters, arguments, ...)                                     \
    CUDA4CPU_HOOK Result __tsan_##name parameters                                                  \
    {                                                                                              \
        check_results(CUDA4CPU_CALLING_SPOT, __VA_ARGS__);                                         \
        return name arguments;                                                                     \
    }
#define MATH(T, f)                                                                                 \
    WITH_RESULTS(void, sincos##f, (T x, T * sine, T * cosine), (x, sine, cosine), sine, cosine)    \
    WITH_RESULTS(T, frexp##f, (T x, int *exponent), (x, exponent), exponent)                       \
    WITH_RESULTS(T, modf##f, (T x, T * whole), (x, whole), whole)                                  \
    WITH_RESULTS(T, remquo##f, (T x, T y, int *quotient), (x, y, quotient), quotient)
// NOLINTEND(bugprone-macro-parentheses)

MATH(float, f)
MATH(double, )

// In a kernel, `new` and `delete` use the device's heap. These are for the forms without options.
CUDA4CPU_HOOK void *__tsan_new(size_t size)
{
    return inspector ? cuda4cpu_malloc(size ? size : 1) : operator new(size);
}

CUDA4CPU_HOOK void *__tsan_new_array(size_t size)
{
    return inspector ? cuda4cpu_malloc(size ? size : 1) : operator new[](size);
}

CUDA4CPU_HOOK void __tsan_delete(void *pointer)
{
    return inspector ? cuda4cpu_free(pointer) : operator delete(pointer);
}

CUDA4CPU_HOOK void __tsan_delete_array(void *pointer)
{
    return inspector ? cuda4cpu_free(pointer) : operator delete[](pointer);
}
