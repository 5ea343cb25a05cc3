// Kernels in plain C++, with no driver. One can be called directly, as the only thread of a grid of
// one block, or run as a whole grid with cuda4cpu::launch(). Link with libcuda4cpu.
#pragma once
#ifdef __CUDACC__
#error "<cuda4cpu/serial.h> is for plain C++ sources; launch with <<<...>>> here"
#endif
#define CUDA4CPU_SERIAL 1

#include <cuda4cpu/device.h>
#include <cuda4cpu/loading.h>
#include <cuda_runtime.h>

// An OS thread runs one block at a time. In a function, thread_local implies static.
#undef __shared__
#define __shared__ thread_local

namespace cuda4cpu {

// From now on, a device function that the host calls acts as in a block of one thread.
CUDA4CPU_EXPORT void allow_direct_calls();

// As cudaLaunchKernel.
CUDA4CPU_EXPORT cudaError_t launch_kernel(const debug::Kernel &kernel, dim3 grid, dim3 block,
                                          void **arguments);

namespace detail {

// The priority puts it ahead of the program's own static constructors, which may call kernels.
__attribute__((constructor(101))) static void start_serial_use() { allow_direct_calls(); }

// The kernel that makes a call in each thread.
template <class Call> struct SerialKernel {
    static void run(const Call *call) { (*call)(); }
    static constexpr auto __body() { return &run; }
};

template <class T> struct NotDeduced {
    using Type = T;
};

} // namespace detail

// Calls kernel(arguments...) in every thread of a grid, and returns when all have ended. Gives the
// error of a launch that is refused or that fails.
template <class Kernel, class... Arguments, std::enable_if_t<std::is_class_v<Kernel>, int> = 0>
cudaError_t launch(dim3 grid, dim3 block, const Kernel &kernel, Arguments... arguments)
{
    const auto call = [&] { kernel(arguments...); };
    const auto *address = &call;
    void *parameters[] = {&address};
    debug::Kernel record =
        detail::describe_kernel<detail::SerialKernel<std::remove_const_t<decltype(call)>>>(
            {__LINE__, __FILE__, "cuda4cpu::launch", "cuda4cpu::launch"});
    record.may_wait = true; // nothing has looked at what it does
    const cudaError_t refusal = launch_kernel(record, grid, block, parameters);
    return refusal ? refusal : cudaStreamSynchronize(nullptr);
}

// As in a call, the arguments convert to the types of the parameters.
template <class... Parameters>
cudaError_t launch(dim3 grid, dim3 block, void (*kernel)(Parameters...),
                   typename detail::NotDeduced<Parameters>::Type... arguments)
{
    return cuda4cpu::launch(grid, block, [&] { kernel(arguments...); });
}

} // namespace cuda4cpu
