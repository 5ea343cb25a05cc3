// Reads an element of a texture as the words that a fetch gives.
#pragma once
#include "device/textures/objects.h"
#include <algorithm>
#include <cmath>
#include <cstring>
#include <cuda4cpu/library/float16.h>

namespace cuda4cpu::api {

// A Texel, in a vector register.
using Words = unsigned __attribute__((vector_size(16)));

template <class T> T read_as(const void *address)
{
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

CUDA4CPU_INLINE Words read_words(const char *address, size_t size)
{
    if (size == 4) return Words{read_as<unsigned>(address)};
    if (size == 8) return Words{read_as<unsigned>(address), read_as<unsigned>(address + 4)};
    return read_as<Words>(address);
}

template <class T> CUDA4CPU_INLINE unsigned widen(const char *address, bool normalizes)
{
    const T value = read_as<T>(address);
    return normalizes ? bits_of(std::max(float(value) / highest<T>, -1.f)) : unsigned(int(value));
}

inline unsigned from_srgb(unsigned word)
{
    const auto value = bit_cast<float>(word);
    return bits_of(value <= 0.04045f ? value / 12.92f : std::pow((value + 0.055f) / 1.055f, 2.4f));
}

// For channels of 8 or 16 bits.
inline Words decode_narrow(const char *address, const TexelFormat &format,
                           const cudaTextureDesc &settings)
{
    const bool normalizes = gives_floats(format, settings.readMode),
               is_signed = format.kind == TexelFormat::signed_integer;
    Words texel = {};
    for (unsigned i = 0; i < format.channels; ++i, address += format.channel_size) {
        unsigned word = 0;
        if (format.kind == TexelFormat::floating)
            word = bits_of(to_float(read_as<Binary16>(address)));
        else if (format.channel_size == 2)
            word = is_signed ? widen<int16_t>(address, normalizes)
                             : widen<uint16_t>(address, normalizes);
        else if (is_signed)
            word = widen<int8_t>(address, normalizes);
        else if (settings.sRGB && normalizes && i < 3)
            word = from_srgb(widen<uint8_t>(address, true));
        else
            word = widen<uint8_t>(address, normalizes);
        texel[i] = word;
    }
    return texel;
}

} // namespace cuda4cpu::api
