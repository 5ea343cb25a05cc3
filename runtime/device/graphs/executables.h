// Executable graphs.
#pragma once
#include "device/graphs/work.h"

namespace cuda4cpu::api {

// Replaces the work that `node` stands for, in the launches to come.
cudaError_t change_step(cudaGraphExec_t executable, cudaGraphNode_t node, Work work);

void reset_executables();

cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph,
                        cudaGraphInstantiateParams &parameters);
cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph, unsigned long long flags);

cudaError_t get_executable_flags(cudaGraphExec_t handle, unsigned long long *flags);
cudaError_t set_step_enabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled);
cudaError_t get_step_enabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned *enabled);
// There is nothing to copy to the device.
cudaError_t upload_executable(cudaGraphExec_t handle, cudaStream_t stream);

// These may drop references to user objects, so they belong in a releasing_call().
cudaError_t update_executable(cudaGraphExec_t handle, cudaGraph_t graph,
                              cudaGraphExecUpdateResultInfo *outcome);
cudaError_t launch_executable(cudaGraphExec_t handle, cudaStream_t stream);
cudaError_t destroy_executable(cudaGraphExec_t handle);

} // namespace cuda4cpu::api
