// A copy of a kernel's arguments, so that its launch can outlast the call that made it.
#pragma once
#include <cuda4cpu/debug_abi.h>
#include <memory>

namespace cuda4cpu::api {

// Copies of this share the bytes, which never change.
class Arguments {
public:
    Arguments() = default;
    // `values` has one pointer per parameter.
    Arguments(const debug::Kernel &kernel, void *const *values);

    void **pointers() const { return block.get(); }

private:
    std::shared_ptr<void *> block; // the pointers, then the values
};

} // namespace cuda4cpu::api
