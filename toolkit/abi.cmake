# Objects hold inlined parts of the runtime, so its binary interface is whatever the internal
# headers say. A digest of them is its version, which nobody can forget to raise.
file(GLOB_RECURSE internals CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/cuda4cpu/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${internals})
set(digests "")
foreach(header ${internals})
  file(SHA256 ${header} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 abi "${digests}")
string(SUBSTRING ${abi} 0 12 abi)
set(generated ${PROJECT_BINARY_DIR}/include)
file(CONFIGURE OUTPUT ${generated}/cuda4cpu/abi.h @ONLY CONTENT [[
// The version of the interface between objects and the runtime. The driver finds this text in them.
#pragma once
#define CUDA4CPU_ABI "cuda4cpu-abi-@abi@"
]])
install(DIRECTORY ${generated} DESTINATION cuda4cpu_driver/toolkit)
