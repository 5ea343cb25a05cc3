// Stream capture: work that goes into a capturing stream becomes nodes instead of running.
//
// Each refusal here also invalidates the captures that the call conflicts with.
//
// This is all that streams, events and memory know of graphs.
#pragma once
#include "device/operations.h"
#include "device/streams.h"
#include <optional>

namespace cuda4cpu::api {

bool is_capturing(cudaStream_t stream);

// Every operation is offered here first. There is no result if it is to run as usual.
std::optional<cudaError_t> capture(cudaStream_t stream, const Operation &operation);

// Add a node for cudaMallocAsync and cudaFreeAsync. The stream must be capturing.
cudaError_t capture_allocation(cudaStream_t stream, void **pointer, size_t size);
cudaError_t capture_free(cudaStream_t stream, void *pointer);

// For a call that needs the stream's work to be real: it also refuses the legacy stream while a
// blocking one captures.
cudaError_t refuse_if_capturing(cudaStream_t stream);

// The same for an event.
cudaError_t refuse_if_captured(cudaEvent_t event);

// For a call such as cudaMalloc, which a graph would not repeat. The capture modes decide.
cudaError_t refuse_unsafe_call();

// Ends a capture that began in a stream which is being destroyed.
void abandon_capture(cudaStream_t stream);

void forget_captured_event(cudaEvent_t event);

// What the functions above pass their calls on to. graphs/ implements it.
class Capturer {
public:
    virtual bool is_capturing(cudaStream_t stream) = 0;
    virtual std::optional<cudaError_t> capture(cudaStream_t stream, const StreamOrder &order,
                                               const Operation &operation) = 0;
    virtual cudaError_t capture_allocation(cudaStream_t stream, void **pointer, size_t size) = 0;
    virtual cudaError_t capture_free(cudaStream_t stream, void *pointer) = 0;
    virtual cudaError_t refuse_if_capturing(cudaStream_t stream, const StreamOrder &order) = 0;
    virtual cudaError_t refuse_if_captured(cudaEvent_t event) = 0;
    virtual cudaError_t refuse_unsafe_call() = 0;
    virtual void abandon_capture(cudaStream_t stream) = 0;
    virtual void forget_captured_event(cudaEvent_t event) = 0;

protected:
    ~Capturer() = default;
};

// Null until the first capture begins.
extern Capturer *capturer;

} // namespace cuda4cpu::api
