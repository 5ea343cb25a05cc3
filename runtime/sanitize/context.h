// The words with which we add to a report. cuda4cpu_debug/symbolize/logs/runtime.py reads them.
// Unlike those of report/describe.h, they are safe in a signal handler.
#pragma once
#include "base/line.h"
#include <cuda4cpu/debug_abi.h>

namespace cuda4cpu::sanitize {

// "==PID==cuda4cpu: ". As with the sanitizers, the number tells apart processes that share a log.
Line own_line();

// thread (6, 0, 0) of block (2, 0, 0) of smooth<<<4, 128>>>, launched from main, smooth.cu:15
void write_thread(Line &line, const debug::Worker &worker);

// the kernel is in /path/app (BuildId: 5e0d...). GCC's sanitizers and Valgrind give no build id.
void write_binary(Line &line, const debug::Worker &worker);

// help: how to give CUDA threads more stack than the calling worker's have.
void write_stack_help(Line &line);

} // namespace cuda4cpu::sanitize
