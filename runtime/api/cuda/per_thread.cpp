// The runtime API's entries in which stream 0 is the calling thread's own.
#define CUDA4CPU_WITHOUT_OVERLOADS
#include "api/per_thread.h"

using namespace cuda4cpu::api;

#include <cuda4cpu/api/per_thread.inc>
