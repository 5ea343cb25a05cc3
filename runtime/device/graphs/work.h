// What a node does, made from the program's parameters or from a captured operation.
#pragma once
#include "device/graphs/conditions.h"
#include "device/handles.h"
#include "device/operations.h"
#include <optional>

namespace cuda4cpu::api {

using KernelAttributes = Map<cudaLaunchAttributeID, cudaLaunchAttributeValue>;

struct Work {
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeEmpty, {}, {}, 0}; // for reading back
    std::optional<Operation> operation;
    KernelAttributes attributes;             // of a kernel
    bool to_host = false, from_host = false; // of a copy or a fill
    std::shared_ptr<GraphMemory> memory;     // that it allocates or frees
    Vector<cudaMemAccessDesc> rights;        // to that memory
    std::shared_ptr<Condition> condition;
    Vector<cudaGraph_t> bodies; // a child graph, or a conditional's branches; the node owns them

    cudaGraphNodeType type() const { return parameters.type; }
    bool is(cudaGraphNodeType wanted) const { return type() == wanted; }
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the node's type says that it has one
    template <class T> const T &as() const { return std::get<T>(*operation); }
    // Null for a library's routine, which has a kernel node too.
    const KernelRun *kernel() const
    {
        return operation ? std::get_if<KernelRun>(&*operation) : nullptr;
    }
};

// Checks the parameters, and leaves the bodies to the caller. Gives up the lock meanwhile.
cudaError_t make_work(const cudaGraphNodeParams &parameters, Work &work);

// Fails for an operation that no node can hold.
cudaError_t make_work(const Operation &operation, Work &work);

// Its pointers into `work` last as long as that does.
cudaGraphNodeParams parameters_of(Work &work);

// Gives `work` the parameters of `changed`. A kernel keeps its attributes and its launch site.
cudaError_t change_parameters(Work &work, Work changed);

// Fails, and changes nothing, if the kernel could not be launched with them.
cudaError_t set_attributes(Work &kernel, KernelAttributes attributes);

} // namespace cuda4cpu::api
