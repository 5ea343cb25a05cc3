// Checks a launch against the limits of the device and of its kernel.
#pragma once
#include "device/operations.h"

namespace cuda4cpu::api {

// Copies the values for its kernel's parameters.
cudaError_t take_arguments(KernelRun &run, void *const *values);

// `extra` lists pairs of a key and a value, which name one buffer with all of the arguments.
cudaError_t unpack_arguments(const debug::Kernel &kernel, void *const *extra,
                             Vector<void *> &values);

cudaError_t check_attribute(const cudaLaunchAttribute &attribute);
cudaError_t check_launch(const KernelRun &run);

// Enqueues it unless a GPU would refuse it.
cudaError_t launch(const KernelRun &run, cudaStream_t stream);

// The same for the kernel behind a function pointer, with the launch's attributes.
cudaError_t launch_function(const cudaLaunchConfig_t &config, const void *function,
                            void **arguments);

} // namespace cuda4cpu::api
