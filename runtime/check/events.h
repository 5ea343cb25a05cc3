// The checker's two observers.
#pragma once
#include "check/timeline.h"
#include "device/observer.h"
#include "exec/observer.h"

namespace cuda4cpu::check {

KernelObserver &kernel_events();
api::ApiObserver &api_events();

// The launch that this thread is performing, from the start of its operation.
extern __thread const std::shared_ptr<Work> *performed_launch;

void report_leaks();

} // namespace cuda4cpu::check
