// Where the runtime keeps its state.
#pragma once
#include "base/messages.h"
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>
#include <new>
#include <set>
#include <vector>

namespace cuda4cpu {

// A program may replace operator new with one that calls cudaMallocManaged, so these avoid it.
template <class T> struct Mallocator {
    using value_type = T;

    Mallocator() = default;
    template <class U> Mallocator(const Mallocator<U> &) {}

    T *allocate(size_t count)
    {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
        void *memory = std::malloc(count * sizeof(T));
        if (!memory) fatal("the host is out of memory");
        return static_cast<T *>(memory);
    }
    void deallocate(T *memory, size_t) { std::free(memory); }

    bool operator==(const Mallocator &) const { return true; }
    bool operator!=(const Mallocator &) const { return false; }
};

template <class Key, class Value>
using Map = std::map<Key, Value, std::less<Key>, Mallocator<std::pair<const Key, Value>>>;
template <class T> using Set = std::set<T, std::less<T>, Mallocator<T>>;
template <class T> using Vector = std::vector<T, Mallocator<T>>;

template <class T, class... Arguments> std::shared_ptr<T> share(Arguments &&...arguments)
{
    return std::allocate_shared<T>(Mallocator<T>(), std::forward<Arguments>(arguments)...);
}

// The one T. It is made on first use and never destroyed, so static constructors and destructors
// can call the API.
template <class T> T &the()
{
    alignas(T) static unsigned char storage[sizeof(T)];
    static T *const instance = new (storage) T();
    return *instance;
}

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

} // namespace cuda4cpu
