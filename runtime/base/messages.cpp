#include "base/messages.h"
#include <cstdio>
#include <cstdlib>

namespace cuda4cpu {

void print_report(const std::string &text)
{
    std::fflush(stdout);
    std::fwrite(text.data(), 1, text.size(), stderr);
    std::fflush(stderr);
}

void fatal(const std::string &message)
{
    print_report("cuda4cpu: error: " + message + "\n");
    std::abort();
}

} // namespace cuda4cpu
