// Defines the entries for sources that define CUDA_API_PER_THREAD_DEFAULT_STREAM.
#pragma once
#include "api/entries.h"
#include "device/streams.h"
#include <utility>

namespace cuda4cpu::api {

struct PerThreadCall {
    bool before = std::exchange(default_stream_is_per_thread, true);
    ~PerThreadCall() { default_stream_is_per_thread = before; }
};

} // namespace cuda4cpu::api

#define CUDA4CPU_PER_THREAD(name)                                                                  \
    extern "C" CUDA4CPU_EXPORT decltype(name) name##_per_thread;                                   \
    DEFINE_ENTRY(name##_per_thread, PerThreadCall scope; return (name)(arguments...))
