// Events.
#pragma once
#include <cuda_runtime_api.h>

namespace cuda4cpu::api {

cudaError_t create_event(cudaEvent_t *event, unsigned flags);
cudaError_t destroy_event(cudaEvent_t event);

cudaError_t check_event(cudaEvent_t event);

// Whether a stream has ever reached it.
bool was_recorded(cudaEvent_t event);

// Its stream has reached the event now.
void stamp_event(cudaEvent_t event);

void reset_events();

cudaError_t elapsed_time(float *milliseconds, cudaEvent_t start, cudaEvent_t end);

} // namespace cuda4cpu::api
