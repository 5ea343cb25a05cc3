// Contexts are names for the one device: they share its memory, streams and settings.
#pragma once
#include "device/call.h"
#include <atomic>

struct CUctx_st;

namespace cuda4cpu::api {

using Context = CUctx_st *;

// The function of the driver API that this thread is in, or null.
extern __thread const Caller *driver_call;
extern std::atomic<bool> driver_is_initialized;

// Begins every call. The runtime initializes the driver and makes the primary context current,
// where a call of the driver API fails unless the program has done so.
cudaError_t enter_context(Needs needs);

Context primary_context();

// The one to which what is made now belongs: the current one, or else the primary.
Context owning_context();

// Whether any context is in use.
bool has_contexts();

// Creating one also pushes it on the calling thread's stack.
cudaError_t create_context(Context *context, unsigned flags, int device);
cudaError_t destroy_context(Context context);
cudaError_t push_context(Context context);
cudaError_t pop_context(Context *context);
cudaError_t set_current_context(Context context);
cudaError_t get_current_context(Context *context);

cudaError_t get_context_device(int *device);
cudaError_t get_context_flags(unsigned *flags);
cudaError_t get_context_version(Context context, int *version);
cudaError_t enable_peer_access(Context peer, unsigned flags);
cudaError_t disable_peer_access(Context peer);

cudaError_t retain_primary_context(Context *context, int device);
cudaError_t release_primary_context(int device);
cudaError_t get_primary_context_state(int device, unsigned *flags, int *active);

} // namespace cuda4cpu::api
