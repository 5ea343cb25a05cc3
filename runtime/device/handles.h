// The handles by which a program names streams, events and other objects of the device.
#pragma once
#include "base/storage.h"

namespace cuda4cpu::api {

// For the public functions, which are defined outside the namespace and use only this one.
using cuda4cpu::Map;
using cuda4cpu::round_up;
using cuda4cpu::Set;
using cuda4cpu::share;
using cuda4cpu::the;
using cuda4cpu::Vector;

// A handle is a number that is never used twice, so a stale or foreign one is always recognized.
inline uintptr_t last_handle = 0xc0da0000;
inline uintptr_t new_handle() { return last_handle += 16; }

template <class Handle, class Object> class Handles {
public:
    Handle add(Object object)
    {
        auto handle = reinterpret_cast<Handle>(new_handle());
        objects.emplace(handle, std::move(object));
        return handle;
    }

    Object *find(Handle handle)
    {
        auto found = objects.find(handle);
        return found == objects.end() ? nullptr : &found->second;
    }

    bool remove(Handle handle) { return objects.erase(handle); }

    auto begin() { return objects.begin(); }
    auto end() { return objects.end(); }

private:
    Map<Handle, Object> objects;
};

} // namespace cuda4cpu::api
