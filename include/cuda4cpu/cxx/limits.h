// cuda::std::numeric_limits. Unlike the host's, which gives 0 for them, it knows the 16-bit floats.
#pragma once
#include <cuda4cpu/cxx/base.h>
#include <limits>

struct __half;
struct __nv_bfloat16;

namespace cuda4cpu::cxx {

// What it does not name is as for float.
template <class T, int fraction_bits> class Limits16 : public std::numeric_limits<float> {
    static constexpr int bias = (1 << (14 - fraction_bits)) - 1;

    static constexpr T of(int exponent, int fraction = 0, bool negative = false)
    {
        const auto bits = (unsigned short)(negative << 15 | exponent << fraction_bits | fraction);
        return __builtin_bit_cast(T, bits);
    }

public:
    static constexpr int digits = fraction_bits + 1;
    static constexpr int min_exponent = 2 - bias, max_exponent = bias + 1;
    // A binary digit is 0.301 decimal ones.
    static constexpr int digits10 = fraction_bits * 301 / 1000;
    static constexpr int max_digits10 = digits * 301 / 1000 + 2;
    static constexpr int min_exponent10 = (min_exponent - 1) * 301 / 1000;
    static constexpr int max_exponent10 = max_exponent * 301 / 1000;

    static constexpr T min() noexcept { return of(1); }
    static constexpr T max() noexcept { return of(2 * bias, (1 << fraction_bits) - 1); }
    static constexpr T lowest() noexcept { return of(2 * bias, (1 << fraction_bits) - 1, true); }
    static constexpr T epsilon() noexcept { return of(bias - fraction_bits); }
    static constexpr T round_error() noexcept { return of(bias - 1); }
    static constexpr T infinity() noexcept { return of(2 * bias + 1); }
    static constexpr T quiet_NaN() noexcept { return of(2 * bias + 1, 1 << (fraction_bits - 1)); }
    static constexpr T signaling_NaN() noexcept { return of(2 * bias + 1, 1); }
    static constexpr T denorm_min() noexcept { return of(0, 1); }
};

} // namespace cuda4cpu::cxx

namespace cuda::std {

template <class T> class numeric_limits : public ::std::numeric_limits<T> {};
template <class T> class numeric_limits<const T> : public numeric_limits<T> {};
template <> class numeric_limits<__half> : public cuda4cpu::cxx::Limits16<__half, 10> {};
template <>
class numeric_limits<__nv_bfloat16> : public cuda4cpu::cxx::Limits16<__nv_bfloat16, 7> {};

} // namespace cuda::std
