// Executable graphs.
#include "device/call.h"
#include "device/graphs/executables.h"
#include "device/graphs/user_objects.h"

using namespace cuda4cpu::api;

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *executable, cudaGraph_t graph,
                                 unsigned long long flags)
{
    return call(__func__, [&] { return instantiate(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *executable, cudaGraph_t graph,
                                          unsigned long long flags)
{
    return call(__func__, [&] { return instantiate(executable, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *parameters)
{
    return call(__func__, [&] {
        return parameters ? instantiate(executable, graph, *parameters) : cudaErrorInvalidValue;
    });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t handle, unsigned long long *flags)
{
    return call(__func__, [&] { return get_executable_flags(handle, flags); });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo *outcome)
{
    return releasing_call(__func__, [&] { return update_executable(handle, graph, outcome); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled)
{
    return call(__func__, [&] { return set_step_enabled(executable, node, enabled); });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned *enabled)
{
    return call(__func__, [&] { return get_step_enabled(executable, node, enabled); });
}

cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t stream)
{
    return call(__func__, [&] { return upload_executable(handle, stream); });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream)
{
    return releasing_call(__func__, [&] { return launch_executable(handle, stream); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle)
{
    return releasing_call(__func__, [&] { return destroy_executable(handle); });
}
