// Puts our own `cuda` system, in cuda4cpu/thrust/, in the place of the one that needs a GPU.
#pragma once
#include <thrust/version.h>

#if THRUST_VERSION < 101500 || THRUST_VERSION >= 200000
#error "cuda4cpu needs Thrust 1.15 to 1.17: pip install nvidia-cuda-cccl-cu11"
#endif

#include_next <thrust/detail/config/device_system.h>

// Thrust looks under the root for one header for each algorithm. Those of the `cpp` system will do,
// and three of them bring ours along.
#if THRUST_DEVICE_SYSTEM == THRUST_DEVICE_SYSTEM_CUDA
#undef __THRUST_DEVICE_SYSTEM_ROOT
// clang-format off
#define __THRUST_DEVICE_SYSTEM_ROOT thrust/system/cpp
// clang-format on
#endif

// Our system asks at run time where it is. So both sides instantiate the same kernels.
#undef THRUST_IS_DEVICE_CODE
#undef THRUST_IS_HOST_CODE
#undef THRUST_INCLUDE_DEVICE_CODE
#undef THRUST_INCLUDE_HOST_CODE
#define THRUST_IS_DEVICE_CODE 0
#define THRUST_IS_HOST_CODE 1
#define THRUST_INCLUDE_DEVICE_CODE 0
#define THRUST_INCLUDE_HOST_CODE 1
