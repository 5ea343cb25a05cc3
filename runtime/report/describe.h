// The words that reports use for threads, launches and places.
#pragma once
#include <cuda4cpu/debug_abi.h>
#include <string>
#include <vector>

namespace cuda4cpu {

// (6, 0, 0)
std::string describe(debug::Index3 index);

// kernel.cu:42
std::string describe(Site site);

// smooth<<<4, (16, 16)>>>
std::string describe(const debug::Launch &launch);

// thread (6, 0, 0) of block (2, 0, 0): the one that the worker is running.
std::string describe_thread(const debug::Worker &worker);

// "threads (0, 0, 0) to (47, 0, 0), (50, 0, 0)", for threads in order of rank.
std::string describe_threads(const std::vector<const debug::Fiber *> &threads);

// "launched from main, kernel.cu:15", or nothing if the launch has no site.
std::string describe_origin(const debug::Launch &launch);

} // namespace cuda4cpu
