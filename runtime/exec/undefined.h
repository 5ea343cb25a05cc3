// What -fsanitize=undefined gives its handlers. GCC and clang both emit compiler-rt's layouts.
#pragma once
#include <cstdint>

namespace cuda4cpu::undefined {

struct SourceLocation {
    const char *file;
    uint32_t line, column;
};

struct Type {
    uint16_t kind;
    // Of an integer: twice the logarithm of its bits, plus one if it is signed. Of a float: its
    // bits.
    uint16_t info;
    char name[1];
};

struct OneType {
    SourceLocation location;
    const Type *type;
};

struct TwoTypes {
    SourceLocation location;
    const Type *first, *second;
};

// The float of a conversion that is out of range.
double converted_value(const TwoTypes &conversion, uintptr_t operand);

// Whether this CPU gives another result for it than a GPU.
bool differs_on_gpu(const TwoTypes &conversion, double value);

} // namespace cuda4cpu::undefined
