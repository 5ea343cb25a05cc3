// Defines a function that has been declared, from statements on its `arguments...`. Only as a
// friend can a function with C linkage take its parameters from a template.
#pragma once

#define DEFINE_ENTRY(name, ...)                                                                    \
    template <class> struct name##_entry;                                                          \
    template <class Result, class... Parameters> struct name##_entry<Result(Parameters...)> {      \
        __attribute__((used)) friend Result name([[maybe_unused]] Parameters... arguments)         \
        {                                                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    };                                                                                             \
    template struct name##_entry<decltype(name)>;                                                  \
    __attribute__((used)) static auto *const name##_instance = name;
