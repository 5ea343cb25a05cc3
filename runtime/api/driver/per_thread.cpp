// The driver API's entries in which stream 0 is the calling thread's own.
#define CUDA4CPU_WITHOUT_OVERLOADS
#include "api/per_thread.h"
#include <cuda.h>

using namespace cuda4cpu::api;

#include <cuda4cpu/driver/per_thread.inc>
