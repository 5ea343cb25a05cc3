// Streams, and which of them wait for which.
#pragma once
#include <algorithm>
#include <cstdint>
#include <cuda_runtime_api.h>

struct CUctx_st;

namespace cuda4cpu::api {

struct StreamOrder {
    static constexpr uint64_t legacy = 1;

    uint64_t id = legacy; // never used again
    bool blocking = true; // it takes turns with the legacy default stream

    // Whether new work here waits for the earlier work in `other`.
    bool follows(const StreamOrder &other) const
    {
        return id == other.id || (id == legacy && other.blocking) ||
               (other.id == legacy && blocking);
    }
};

constexpr int least_priority = 0, greatest_priority = -5;

inline int clamp_priority(int priority)
{
    return std::clamp(priority, greatest_priority, least_priority);
}

// Hints: they are kept for the program to read back, and change nothing.
struct StreamAttributes {
    int priority = least_priority;
    cudaAccessPolicyWindow window = {};
    cudaSynchronizationPolicy policy = cudaSyncPolicyAuto;
    cudaLaunchMemSyncDomain domain = cudaLaunchMemSyncDomainDefault;
    cudaLaunchMemSyncDomainMap domain_map = {};
};

struct Stream {
    StreamOrder order;
    StreamAttributes attributes;
    CUctx_st *context = nullptr; // in which it was made; the default streams are every context's
};

// Whether stream 0 means cudaStreamPerThread in the current call.
extern __thread bool default_stream_is_per_thread;

cudaError_t create_stream(cudaStream_t *stream, unsigned flags, int priority = 0);
cudaError_t destroy_stream(cudaStream_t stream);

cudaError_t find_order(cudaStream_t stream, StreamOrder &order);
cudaError_t get_stream_context(cudaStream_t stream, CUctx_st **context);

cudaError_t check_access_policy(const cudaAccessPolicyWindow &window);

void reset_streams();

// Null for a bad handle.
Stream *find_stream(cudaStream_t handle);

template <class Action> cudaError_t with_stream(cudaStream_t handle, Action action)
{
    Stream *stream = find_stream(handle);
    return stream ? action(*stream) : cudaErrorInvalidResourceHandle;
}

} // namespace cuda4cpu::api
