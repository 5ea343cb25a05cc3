// What the runtime writes to standard error.
#pragma once
#include <string>

namespace cuda4cpu {

// Writes the text in one piece, after what the program has printed so far.
void print_report(const std::string &text);

// Prints "cuda4cpu: error: MESSAGE" and aborts: the program cannot go on.
[[noreturn]] void fatal(const std::string &message);

} // namespace cuda4cpu
