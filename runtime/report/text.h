// Reports the faults that every build notices. Each is about the block of the calling worker, is
// printed once per cause, and is then offered to the debugger.
#pragma once
#include <cuda4cpu/debug_abi.h>
#include <string>

namespace cuda4cpu {

// A barrier is about to open although threads wait at different sites, or some have returned.
void report_divergent_barrier(const debug::Worker &worker);

// Every thread that is left waits, and none can ever go on.
void report_deadlock(const debug::Worker &worker, uint64_t unstarted_blocks);

// The block's threads have been spinning for seconds, but something may yet release them.
void report_long_wait(const debug::Worker &worker, uint64_t unstarted_blocks);

void report_assertion(const debug::Worker &worker, Site site, const char *function,
                      const char *condition);

// Comes before a trap that one of our own functions makes for the user's call at `site`.
void explain_trap(const debug::Worker &worker, Site site, const char *why);

void report_trap(const debug::Worker &worker, Site site);

// A fault that a device function has noticed. `kind` is that of a finding.
void report_fault(const debug::Worker &worker, Site site, const char *kind,
                  const std::string &message);

} // namespace cuda4cpu
