// Faults as text. Users keep these lines in logs, which cuda4cpu_debug/symbolize/logs/faults.py
// reads, so their form must not change.
#pragma once
#include "report/fault.h"

namespace cuda4cpu {

// Prints it once per cause, and then offers it to the debugger. Call it on the fault's worker.
void print_fault(const Fault &fault);

// Comes before a trap that one of our own functions makes for the user's call at `site`.
void explain_trap(const debug::Worker &worker, Site site, const char *why);

} // namespace cuda4cpu
