// The values that kernels set and conditional nodes read.
#pragma once
#include <cuda_runtime_api.h>
#include <memory>

namespace cuda4cpu::api {

struct Condition {
    Condition(cudaGraph_t graph, unsigned initial, bool reset_at_launch);
    Condition(const Condition &) = delete;
    ~Condition();

    cudaGraphConditionalHandle handle;
    cudaGraph_t graph; // its node is in this one, or in a body under it
    unsigned initial;
    bool reset_at_launch;
    bool has_node = false;
    unsigned value = 0;
};

cudaError_t create_condition(cudaGraphConditionalHandle *handle, cudaGraph_t graph,
                             unsigned initial, unsigned flags);
std::shared_ptr<Condition> find_condition(cudaGraphConditionalHandle handle);

} // namespace cuda4cpu::api
