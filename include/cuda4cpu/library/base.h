// What the parts of the device library share.
#pragma once
#include <cuda4cpu/qualifiers.h>
#include <type_traits>

// A function that a program or the C library may define as well. As a template it loses to a plain
// function of the same signature, and wins over a generic one such as std::min. Its parameter is
// not a type, so that min<double>(a, b) never means it.
#define CUDA4CPU_REPLACEABLE template <int = 0> CUDA4CPU_INLINE

// Defines `name` as a replaceable function whose body is one expression.
#define CUDA4CPU_FUNCTION(Result, name, parameters, ...)                                           \
    CUDA4CPU_REPLACEABLE Result name parameters { return __VA_ARGS__; }

namespace cuda4cpu {

template <class T> constexpr bool is_integer = std::is_integral_v<T>;

// True for the types beyond C++'s own numbers that shuffles carry, such as __half.
template <class T> constexpr bool shuffled_as_is = false;

template <class To, class From> CUDA4CPU_INLINE constexpr To bit_cast(From from)
{
    return __builtin_bit_cast(To, from);
}

template <int bytes> struct UnsignedOfSize;
template <> struct UnsignedOfSize<1> {
    using Type = unsigned char;
};
template <> struct UnsignedOfSize<2> {
    using Type = unsigned short;
};
template <> struct UnsignedOfSize<4> {
    using Type = unsigned;
};
template <> struct UnsignedOfSize<8> {
    using Type = unsigned long long;
};
template <> struct UnsignedOfSize<16> {
    using Type = __uint128_t;
};

// The unsigned integer that holds a T's bits.
template <class T> using Bits = typename UnsignedOfSize<sizeof(T)>::Type;

template <class T> CUDA4CPU_INLINE constexpr Bits<T> bits_of(T value)
{
    return __builtin_bit_cast(Bits<T>, value);
}

CUDA4CPU_INLINE constexpr unsigned long long joined(unsigned high, unsigned low)
{
    return static_cast<unsigned long long>(high) << 32 | low;
}

template <class Integer>
constexpr Integer highest = Bits<Integer>(-1) >> int(std::is_signed_v<Integer>);
template <class Integer> constexpr Integer lowest = Integer(~highest<Integer>);

// As on the hardware, a number wins over a NaN, and -0 is less than +0.
template <class T> CUDA4CPU_INLINE T lesser(T a, T b)
{
    if constexpr (!is_integer<T>)
        if (__builtin_isnan(b) || (a == b && __builtin_signbit(a))) return a;
    return a < b ? a : b;
}

template <class T> CUDA4CPU_INLINE T greater(T a, T b)
{
    if constexpr (!is_integer<T>)
        if (__builtin_isnan(b) || (a == b && __builtin_signbit(b))) return a;
    return a > b ? a : b;
}

// The hardware's fast division multiplies by a reciprocal, which it flushes to zero for a huge y.
CUDA4CPU_INLINE float by_reciprocal(float x, float y)
{
    return __builtin_fabsf(y) > 0x1p126f ? x * __builtin_copysignf(0, y) : x / y;
}

} // namespace cuda4cpu
