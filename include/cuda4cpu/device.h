// Everything that device code has without an #include.
#pragma once
#include <cuda4cpu/address_spaces.h>
#include <cuda4cpu/arithmetic.h>
#include <cuda4cpu/barrier.h>
#include <cuda4cpu/builtins.h>
#include <cuda4cpu/launch.h>
#include <cuda4cpu/library.h>
#include <cuda4cpu/progress.h>
#include <cuda4cpu/services.h>
#include <cuda4cpu/strides.h>
#include <cuda4cpu/textures/fetches.h>
#include <cuda4cpu/warp.h>
