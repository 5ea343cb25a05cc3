// The entries for sources that define CUDA_API_PER_THREAD_DEFAULT_STREAM.
#define CUDA4CPU_WITHOUT_OVERLOADS
#include "api/entries.h"
#include "api/streams.h"
#include <cuda.h>
#include <utility>

namespace cuda4cpu::api {
namespace {

struct PerThreadCall {
    bool before = std::exchange(cuda4cpu::api::default_stream_is_per_thread, true);
    ~PerThreadCall() { cuda4cpu::api::default_stream_is_per_thread = before; }
};

} // namespace
} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

#define CUDA4CPU_PER_THREAD(name)                                                                  \
    extern "C" CUDA4CPU_EXPORT decltype(name) name##_per_thread;                                   \
    DEFINE_ENTRY(name##_per_thread, PerThreadCall scope; return (name)(arguments...))
#include <cuda4cpu/api/per_thread.inc>
#include <cuda4cpu/driver/per_thread.inc>
