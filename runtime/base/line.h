// A line of a report, put together without the heap or a lock, as a signal handler must.
#pragma once
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace cuda4cpu {

struct Hex {
    uintptr_t value;
};

class Line {
public:
    Line &operator<<(std::string_view text)
    {
        size_ += text.copy(text_ + size_, capacity - size_);
        text_[size_] = '\0';
        return *this;
    }
    Line &operator<<(uint64_t number) { return digits(number, 10); }
    Line &operator<<(Hex number) { return (*this << "0x").digits(number.value, 16); }

    const char *c_str() const { return text_; }
    size_t size() const { return size_; }

private:
    static constexpr size_t capacity = 4096 + 512; // a path and some words; more is cut off

    Line &digits(uint64_t number, int base)
    {
        char buffer[20];
        const char *end = std::to_chars(buffer, buffer + sizeof buffer, number, base).ptr;
        return *this << std::string_view(buffer, end - buffer);
    }

    size_t size_ = 0;
    char text_[capacity + 1] = {};
};

} // namespace cuda4cpu
