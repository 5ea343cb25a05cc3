// Giving a plan the parameters of another one of the same shape.
#pragma once
#include "device/graphs/plan.h"

namespace cuda4cpu::api {

// Whether a GPU could put `changed` in the place of `work`, which has the same type.
bool can_replace(const Work &work, const Work &changed);

// Updates one section of `plan`, and its bodies, from all of `source`. Nothing changes on failure.
cudaGraphExecUpdateResultInfo update_section(Plan &plan, size_t section, const Plan &source,
                                             bool fixed_priorities);

} // namespace cuda4cpu::api
