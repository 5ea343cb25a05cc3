#include "device/capture.h"
#include "device/call.h"

namespace cuda4cpu::api {

Capturer *capturer;

bool is_capturing(cudaStream_t stream) { return capturer && capturer->is_capturing(stream); }

std::optional<cudaError_t> capture(cudaStream_t stream, const Operation &operation)
{
    StreamOrder order;
    if (cudaError_t error = find_order(stream, order)) return error;
    return capturer ? capturer->capture(stream, order, operation) : std::nullopt;
}

cudaError_t capture_allocation(cudaStream_t stream, void **pointer, size_t size)
{
    return capturer->capture_allocation(stream, pointer, size);
}

cudaError_t capture_free(cudaStream_t stream, void *pointer)
{
    return capturer->capture_free(stream, pointer);
}

cudaError_t refuse_if_capturing(cudaStream_t stream)
{
    StreamOrder order;
    TRY(find_order(stream, order));
    return capturer ? capturer->refuse_if_capturing(stream, order) : cudaSuccess;
}

cudaError_t refuse_if_captured(cudaEvent_t event)
{
    return capturer ? capturer->refuse_if_captured(event) : cudaSuccess;
}

cudaError_t refuse_unsafe_call() { return capturer ? capturer->refuse_unsafe_call() : cudaSuccess; }

void abandon_capture(cudaStream_t stream)
{
    if (capturer) capturer->abandon_capture(stream);
}

void forget_captured_event(cudaEvent_t event)
{
    if (capturer) capturer->forget_captured_event(event);
}

} // namespace cuda4cpu::api
