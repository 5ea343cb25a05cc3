#include "device/graphs/user_objects.h"
#include "device/operations.h"
#include <climits>

namespace cuda4cpu::api {
namespace {

struct Objects {
    Map<cudaUserObject_t, std::weak_ptr<UserObject>> alive;
    UserObjects of_program;
    Vector<HostFunction> destructors; // that are due
};

cudaError_t check_count(unsigned count) { return valid_if(count > 0 && count <= INT_MAX); }

} // namespace

struct UserObject {
    explicit UserObject(HostFunction destructor) : destructor(destructor) {}
    UserObject(const UserObject &) = delete;
    ~UserObject()
    {
        the<Objects>().alive.erase(handle);
        the<Objects>().destructors.push_back(destructor);
    }

    cudaUserObject_t handle = reinterpret_cast<cudaUserObject_t>(new_handle());
    HostFunction destructor;
};

void run_destructors()
{
    Vector<HostFunction> due;
    due.swap(the<Objects>().destructors);
    for (const HostFunction &destructor : due) {
        InHostFunction scope;
        destructor.function(destructor.data);
    }
}

cudaError_t create_user_object(cudaUserObject_t *object, void *data, cudaHostFn_t destroy,
                               unsigned count, unsigned flags)
{
    TRY(check_count(count));
    TRY(valid_if(object && destroy && flags == cudaUserObjectNoDestructorSync));
    auto made = share<UserObject>(HostFunction{destroy, data});
    the<Objects>().alive.emplace(made->handle, made);
    *object = made->handle;
    return add_references(the<Objects>().of_program, made->handle, count);
}

UserObjects &program_references() { return the<Objects>().of_program; }

cudaError_t add_references(UserObjects &holder, cudaUserObject_t handle, unsigned count)
{
    TRY(check_count(count));
    auto found = the<Objects>().alive.find(handle);
    TRY(valid_if(found != the<Objects>().alive.end()));
    holder[handle].object = found->second.lock();
    holder[handle].count += count;
    return cudaSuccess;
}

cudaError_t drop_references(UserObjects &holder, cudaUserObject_t handle, unsigned count)
{
    TRY(check_count(count));
    auto found = holder.find(handle);
    TRY(valid_if(found != holder.end() && count <= found->second.count));
    found->second.count -= count;
    if (found->second.count == 0) holder.erase(found);
    return cudaSuccess;
}

} // namespace cuda4cpu::api
