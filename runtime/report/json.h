// Faults as JSON, for the checker's log. The keys are part of that log's format.
#pragma once
#include "base/storage.h"
#include "report/fault.h"
#include <string_view>

namespace cuda4cpu {

// A JSON text that is being written. Keys are given only inside objects.
class Json {
public:
    Json &text(const char *key, std::string_view value);
    // A string with two digits for each byte.
    Json &hex(const char *key, std::string_view bytes);
    Json &number(const char *key, uint64_t value);
    Json &index(const char *key, debug::Index3 value);
    Json &site(const char *key, Site site);

    // These add members to the open object. The caller gives the place, with its stack.
    Json &details(const Fault &fault);
    Json &details(const Wait &wait);

    Json &open(char bracket, const char *key = nullptr);
    Json &close(char bracket);
    void end_line() { append("\n"); }

    std::string_view view() const { return {text_.data(), text_.size()}; }

private:
    void begin_value(const char *key);
    void append(std::string_view text) { text_.insert(text_.end(), text.begin(), text.end()); }
    void append_hex(unsigned char byte);

    Vector<char> text_;
};

} // namespace cuda4cpu
