// Addresses and names that outlive their library. After dlclose, another may take its place.
#pragma once
#include "check/code.h"
#include <optional>
#include <string_view>

namespace cuda4cpu::check {

// A number that stands for this place in this file, wherever and however often that is loaded.
// Given such a number, or one that is no address, it gives that back.
uintptr_t lasting(uintptr_t pc);
Spot lasting(Spot spot);
Stack lasting(Stack stack);

// A copy that is never freed. Equal texts share one.
const char *lasting(const char *text);

struct CodePlace {
    std::string_view path, build_id; // the latter in raw bytes
    uintptr_t offset;
};

// Of an address, or of what lasting() has made of one.
std::optional<CodePlace> locate(uintptr_t pc);

// Before a launch.
void notice_unloads();
// Changes when that finds that a library has been unloaded.
uint64_t known_unloads();

} // namespace cuda4cpu::check
