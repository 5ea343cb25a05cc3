#include "device/error_text.h"

namespace cuda4cpu::api {
namespace {

constexpr const char *unrecognized = "unrecognized error code";

// An error's name as words: cudaErrorInvalidTexture is "invalid texture".
struct Words {
    char text[48] = {};

    constexpr explicit Words(const char *name)
    {
        char *end = text;
        for (name += sizeof "cudaError" - 1; *name; ++name) {
            bool starts_word = is_upper(*name) && !(is_upper(name[-1]) && is_upper(name[1]));
            if (starts_word && end != text) *end++ = ' ';
            *end++ = is_upper(*name) ? char(*name - 'A' + 'a') : *name;
        }
    }

    static constexpr bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
};

struct Error {
    cudaError_t code;
    const char *name;
    Words words;
};

constexpr Error errors[] = {
#define CUDA4CPU_ERROR(name, value) {name, #name, Words(#name)},
#include <cuda4cpu/api/errors.inc>
#undef CUDA4CPU_ERROR
};

const Error *find(cudaError_t code)
{
    for (const Error &error : errors)
        if (error.code == code) return &error;
    return nullptr;
}

} // namespace

const char *error_name(cudaError_t code)
{
    const Error *error = find(code);
    return error ? error->name : unrecognized;
}

const char *error_text(cudaError_t code)
{
    // Scripts and tests match the text of the common errors, so it is what CUDA prints.
    switch (code) {
    case cudaSuccess:
        return "no error";
    case cudaErrorInvalidValue:
        return "invalid argument";
    case cudaErrorMemoryAllocation:
        return "out of memory";
    case cudaErrorInvalidConfiguration:
        return "invalid configuration argument";
    case cudaErrorInvalidPitchValue:
        return "invalid pitch argument";
    case cudaErrorInvalidSymbol:
        return "invalid device symbol";
    case cudaErrorInvalidMemcpyDirection:
        return "invalid copy direction for memcpy";
    case cudaErrorInvalidDevice:
        return "invalid device ordinal";
    case cudaErrorNotReady:
        return "device not ready";
    case cudaErrorIllegalAddress:
        return "an illegal memory access was encountered";
    case cudaErrorLaunchTimeout:
        return "the launch timed out and was terminated";
    case cudaErrorAssert:
        return "device-side assert triggered";
    case cudaErrorLaunchFailure:
        return "unspecified launch failure";
    case cudaErrorNotPermitted:
        return "operation not permitted";
    case cudaErrorNotSupported:
        return "operation not supported";
    case cudaErrorUnknown:
        return "unknown error";
    default:
        const Error *error = find(code);
        return error ? error->words.text : unrecognized;
    }
}

} // namespace cuda4cpu::api
