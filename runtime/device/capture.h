// Stream capture: work that goes into a capturing stream becomes nodes instead of running.
//
// Each refusal here also invalidates the captures that the call conflicts with.
//
// This is all that streams, events and memory know of graphs. graphs/ defines these functions.
#pragma once
#include "device/operations.h"
#include <optional>

namespace cuda4cpu::api {

bool is_capturing(cudaStream_t stream);

// Every operation is offered here first. There is no result if it is to run as usual.
std::optional<cudaError_t> capture(cudaStream_t stream, const Operation &operation);

// Adds a node for it, even if it is a record or a wait. The stream must be capturing.
cudaError_t capture_as_node(cudaStream_t stream, const Operation &operation);

// The same for cudaMallocAsync and cudaFreeAsync.
cudaError_t capture_allocation(cudaStream_t stream, void **pointer, size_t size);
cudaError_t capture_free(cudaStream_t stream, void *pointer);

// For a call that needs the stream's work to be real: it also refuses the legacy stream while a
// blocking one captures.
cudaError_t refuse_if_capturing(cudaStream_t stream);

// The same for an event, and for the whole device.
cudaError_t refuse_if_captured(cudaEvent_t event);
cudaError_t refuse_if_any_capture();

// For a call such as cudaMalloc, which a graph would not repeat. The capture modes decide.
cudaError_t refuse_unsafe_call();

// Ends a capture that began in a stream which is being destroyed.
void abandon_capture(cudaStream_t stream);

void forget_captured_event(cudaEvent_t event);
void reset_captures();

} // namespace cuda4cpu::api
