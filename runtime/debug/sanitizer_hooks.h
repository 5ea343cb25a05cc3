// What the rest of the runtime tells the sanitizers, Valgrind and the crash report.
// sanitize/ defines these functions, so that its callers need to know nothing else of it.
#pragma once
#include <cuda4cpu/tables.h>

namespace cuda4cpu::sanitize {

// On a worker, before its first block of a launch.
void worker_joins(const debug::Launch &launch);

// Valgrind has no callback for errors, so its count is read whenever a CUDA thread stops running.
// That tells the thread only if they run one by one, on a single worker.
bool under_valgrind();
void thread_stops(const debug::Worker &worker);

// Whether ASan or Valgrind checks accesses to memory.
bool is_watched();

// A __device__, __constant__ or __managed__ variable comes or goes.
void guard_variable(const debug::Allocation &variable, const ListedVariable &row);
void unguard_variable(const volatile void *address);

} // namespace cuda4cpu::sanitize
