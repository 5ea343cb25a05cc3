// User objects: resources of the program that graphs keep alive.
#pragma once
#include "device/call.h"
#include "device/handles.h"

namespace cuda4cpu::api {

struct UserObject;

struct References {
    std::shared_ptr<UserObject> object;
    uint64_t count = 0;
};
using UserObjects = Map<cudaUserObject_t, References>;

// Runs the destructors of the objects that have lost their last reference, without the lock.
void run_destructors();

// As call(), for a function that may drop references.
template <class Body> CUDA4CPU_INLINE cudaError_t releasing_call(const char *function, Body body)
{
    return call(function, [&] {
        cudaError_t result = body();
        run_destructors();
        return result;
    });
}

cudaError_t create_user_object(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                               unsigned count, unsigned flags);

// The references that the program holds. Each graph has its own.
UserObjects &program_references();

cudaError_t add_references(UserObjects &holder, cudaUserObject_t handle, unsigned count);
cudaError_t drop_references(UserObjects &holder, cudaUserObject_t handle, unsigned count);

} // namespace cuda4cpu::api
