// The launches that take a function pointer.
#include "device/launches.h"
#include "device/call.h"
#include "device/kernels.h"
#include <cuda4cpu/qualifiers.h>

using namespace cuda4cpu::api;

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t dynamic_shared, cudaStream_t stream)
{
    return call(__func__, [&] {
        return launch_function({grid, block, dynamic_shared, stream, nullptr, 0}, kernel,
                               arguments);
    });
}

cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t dynamic_shared, cudaStream_t stream)
{
    return call(__func__, [&] {
        cudaLaunchAttribute attribute = {};
        attribute.id = cudaLaunchAttributeCooperative;
        attribute.val.cooperative = 1;
        return launch_function({grid, block, dynamic_shared, stream, &attribute, 1}, kernel,
                               arguments);
    });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel,
                                void **arguments)
{
    return call(__func__, [&] {
        return config ? launch_function(*config, kernel, arguments) : cudaErrorInvalidValue;
    });
}

namespace cuda4cpu {

// For cuda4cpu/serial.h, which is not included, as it would act on this source.
CUDA4CPU_EXPORT cudaError_t launch_kernel(const debug::Kernel &kernel, dim3 grid, dim3 block,
                                          void **arguments)
{
    return call("cudaLaunchKernel", [&] {
        KernelRun run = {without_tables(kernel), {}, grid, block, 0, {}, nullptr};
        TRY(take_arguments(run, arguments));
        return launch(run, nullptr);
    });
}

} // namespace cuda4cpu
