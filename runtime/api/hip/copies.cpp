// The copies and fills that HIP has beyond the runtime API's.
#include "device/described_copies.h"
#include <hip/hip_runtime_api.h>

using namespace cuda4cpu::api;

hipError_t cuda4cpu_hip_fill(const char *function, void *to, unsigned value, unsigned element_size,
                             size_t count, hipStream_t stream, int blocking)
{
    return call(function, [&] {
        return fill_elements({to, 0, 1}, value, element_size, count, {stream, blocking != 0});
    });
}

hipError_t cuda4cpu_hip_copy_2d(const hip_Memcpy2D *copy, hipStream_t stream, int blocking)
{
    return call("hipMemcpyParam2D", [&] { return copy_described(copy, {stream, blocking != 0}); });
}
