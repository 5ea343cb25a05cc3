// PTX's constant expressions of whole numbers. Their operators have C++'s precedence but other
// rules, so the translation keeps an expression's text and makes each term a Constant.
#pragma once
#include <cuda4cpu/library/base.h>

namespace cuda4cpu::ptx {

// In `result`, x and y are the operands' values. Both are unsigned if `either` is.
#define CUDA4CPU_OPERATOR(symbol, result, result_is_unsigned)                                      \
    friend CUDA4CPU_INLINE Constant operator symbol(Constant a, Constant b)                        \
    {                                                                                              \
        const bool either = a.is_unsigned || b.is_unsigned;                                        \
        [[maybe_unused]] const __int128_t x = a.value(either), y = b.value(either);                \
        return {static_cast<unsigned long long>(result), result_is_unsigned};                      \
    }

// It has 64 bits, and its arithmetic wraps. The rules are those that ptxas applies.
struct Constant {
    unsigned long long bits;
    bool is_unsigned;

    CUDA4CPU_INLINE __int128_t value(bool as_unsigned) const
    {
        return as_unsigned ? __int128_t(bits) : __int128_t(static_cast<long long>(bits));
    }

    CUDA4CPU_INLINE explicit operator bool() const { return bits; }
    CUDA4CPU_INLINE Constant operator+() const { return *this; }
    CUDA4CPU_INLINE Constant operator-() const { return {0 - bits, is_unsigned}; }
    CUDA4CPU_INLINE Constant operator~() const { return {~bits, true}; }
    CUDA4CPU_INLINE Constant operator!() const { return {!bits, false}; }

    // clang-format off
    CUDA4CPU_OPERATOR(+, x + y, either)
    CUDA4CPU_OPERATOR(-, x - y, either)
    CUDA4CPU_OPERATOR(*, a.bits * b.bits, either)
    CUDA4CPU_OPERATOR(/, x / y, either)
    CUDA4CPU_OPERATOR(%, a.bits % b.bits, true)
    CUDA4CPU_OPERATOR(<<, a.bits << (b.bits & 63), a.is_unsigned)
    CUDA4CPU_OPERATOR(>>, a.value(a.is_unsigned) >> (b.bits & 63), a.is_unsigned)
    CUDA4CPU_OPERATOR(&, x & y, either)
    CUDA4CPU_OPERATOR(|, x | y, either)
    CUDA4CPU_OPERATOR(^, x ^ y, either)
    CUDA4CPU_OPERATOR(<, x < y, false)
    CUDA4CPU_OPERATOR(<=, x <= y, false)
    CUDA4CPU_OPERATOR(>, x > y, false)
    CUDA4CPU_OPERATOR(>=, x >= y, false)
    CUDA4CPU_OPERATOR(==, x == y, false)
    CUDA4CPU_OPERATOR(!=, x != y, false)
    CUDA4CPU_OPERATOR(&&, x && y, false)
    CUDA4CPU_OPERATOR(||, x || y, false)
    // clang-format on
};

#undef CUDA4CPU_OPERATOR

CUDA4CPU_INLINE Constant constant(unsigned long long bits, bool is_unsigned)
{
    return {bits, is_unsigned};
}

// `(.u64)a` becomes `+(Cast<true>)a`, which binds as tightly.
template <bool to_unsigned> struct Cast {
    CUDA4CPU_INLINE explicit Cast(Constant from) : bits(from.bits) {}
    CUDA4CPU_INLINE Constant operator+() const { return {bits, to_unsigned}; }

    unsigned long long bits;
};

// nvcc writes an "n" operand into the text as a signed number, whatever its type.
template <class T> CUDA4CPU_INLINE unsigned long long immediate(T value)
{
    return static_cast<unsigned long long>(std::make_signed_t<Bits<T>>(value));
}

} // namespace cuda4cpu::ptx
