// The runtime API with its C++ overloads and, in a device source, all that kernels can use.
#pragma once
#define __CUDA_RUNTIME_H__
#include <cuda4cpu/textures/references.h>
#include <cuda_runtime_api.h>
#include <driver_functions.h>
#include <library_types.h>
#include <vector_functions.h>

#ifdef __cplusplus
#include <cuda4cpu/api/graph_overloads.h>
#include <cuda4cpu/api/overloads.h>
#endif

#ifdef __CUDACC__
#include <cuda4cpu/device.h>
#include <cuda4cpu/loading.h>
#endif

#ifdef __CUDA4CPU_ARCH__
// The priority puts it ahead of the program's own static constructors, which may ask for it.
__attribute__((constructor(101))) static void cuda4cpu_declare_own_architecture(void)
{
    cuda4cpu_declare_architecture(__CUDA4CPU_ARCH__);
}
#endif
