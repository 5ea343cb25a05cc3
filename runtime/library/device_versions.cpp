// Functions of the C library that a GPU does in its own way. The driver sends kernels' calls here.
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <cuda4cpu/arithmetic.h>
#include <cuda4cpu/library/base.h>
#include <printf.h>

using cuda4cpu::detail::saturate;

namespace {

// A GPU's printf gives the number of its arguments.
int print(const char *format, va_list arguments)
{
    if (!format) return -1;
    return std::vprintf(format, arguments) < 0 ? -2 : int(parse_printf_format(format, 0, nullptr));
}

} // namespace

extern "C" {

CUDA4CPU_EXPORT float cuda4cpu_fminf(float a, float b) { return cuda4cpu::lesser(a, b); }
CUDA4CPU_EXPORT float cuda4cpu_fmaxf(float a, float b) { return cuda4cpu::greater(a, b); }
CUDA4CPU_EXPORT double cuda4cpu_fmin(double a, double b) { return cuda4cpu::lesser(a, b); }
CUDA4CPU_EXPORT double cuda4cpu_fmax(double a, double b) { return cuda4cpu::greater(a, b); }

// These serve llrint and llround too.
CUDA4CPU_EXPORT long cuda4cpu_lrint(double x) { return saturate<long>(std::rint(x)); }
CUDA4CPU_EXPORT long cuda4cpu_lrintf(float x) { return saturate<long>(std::rint(x)); }
CUDA4CPU_EXPORT long cuda4cpu_lround(double x) { return saturate<long>(std::round(x)); }
CUDA4CPU_EXPORT long cuda4cpu_lroundf(float x) { return saturate<long>(std::round(x)); }

CUDA4CPU_EXPORT int cuda4cpu_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int result = print(format, arguments);
    va_end(arguments);
    return result;
}

// What printf is under _FORTIFY_SOURCE.
CUDA4CPU_EXPORT int cuda4cpu_printf_checked(int, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int result = print(format, arguments);
    va_end(arguments);
    return result;
}
}
