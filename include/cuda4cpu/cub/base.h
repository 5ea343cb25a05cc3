// CUB's operators, small types and macros.
#pragma once
#include <cuda/std/limits>
#include <cuda_runtime.h>
#include <iterator>
#include <stdio.h>
#include <type_traits>

#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 8
#define CUB_SUBMINOR_VERSION 0
#define CUB_VERSION 200800
#define CUB_NS_QUALIFIER ::cub
#define CUB_RUNTIME_FUNCTION __host__ __device__
#define CUB_PTX_WARP_THREADS __CUDA4CPU_WARP_SIZE__
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CubDebug(error) ::cub::Debug(cudaError_t(error), __FILE__, __LINE__)
#define CubDebugExit(error)                                                                        \
    if (CubDebug(error)) exit(1)

namespace cub {

inline cudaError_t Debug(cudaError_t error, const char *file, int line)
{
    if (error)
        fprintf(stderr, "CUDA error %d [%s, %d]: %s\n", error, file, line,
                cudaGetErrorString(error));
    return error;
}

// Stands for the values of a sort that has only keys.
struct NullType {};

template <class K, class V> struct KeyValuePair {
    using Key = K;
    using Value = V;

    KeyValuePair() = default;
    KeyValuePair(const K &key, const V &value) : key(key), value(value) {}
    bool operator!=(const KeyValuePair &other) const
    {
        return key != other.key || value != other.value;
    }

    K key;
    V value;
};

template <class T> struct DoubleBuffer {
    DoubleBuffer(T *current = nullptr, T *alternate = nullptr) : d_buffers{current, alternate} {}
    T *Current() const { return d_buffers[selector]; }
    T *Alternate() const { return d_buffers[selector ^ 1]; }

    T *d_buffers[2];
    int selector = 0;
};

// Room for a T, which may be __shared__ even if T has a constructor.
template <class T> struct Uninitialized {
    T &Alias() { return *reinterpret_cast<T *>(bytes); }

    alignas(T) unsigned char bytes[sizeof(T)];
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define CUDA4CPU_OPERATOR(name, ...)                                                               \
    struct name {                                                                                  \
        template <class A, class B> constexpr auto operator()(const A &a, const B &b) const        \
        {                                                                                          \
            return __VA_ARGS__;                                                                    \
        }                                                                                          \
    };
// NOLINTEND(bugprone-macro-parentheses)
CUDA4CPU_OPERATOR(Sum, a + b)
CUDA4CPU_OPERATOR(Difference, a - b)
CUDA4CPU_OPERATOR(Division, a / b)
CUDA4CPU_OPERATOR(Equality, a == b)
CUDA4CPU_OPERATOR(Inequality, a != b)
CUDA4CPU_OPERATOR(Max, CUB_MAX(a, b))
CUDA4CPU_OPERATOR(Min, CUB_MIN(a, b))
// Of equal values, the one with the lower key wins.
CUDA4CPU_OPERATOR(ArgMax, b.value > a.value || (a.value == b.value && b.key < a.key) ? b : a)
CUDA4CPU_OPERATOR(ArgMin, b.value < a.value || (a.value == b.value && b.key < a.key) ? b : a)
#undef CUDA4CPU_OPERATOR

template <class T> struct CastOp {
    template <class From> constexpr T operator()(const From &from) const { return T(from); }
};

// It keeps nothing for reuse, so that the checker sees each allocation's true life.
struct CachingDeviceAllocator {
    template <class... Settings> explicit CachingDeviceAllocator(Settings...) {}
    cudaError_t DeviceAllocate(void **pointer, size_t size, cudaStream_t = nullptr)
    {
        return cudaMalloc(pointer, size);
    }
    cudaError_t DeviceFree(void *pointer) { return cudaFree(pointer); }
    cudaError_t FreeAllCached() { return cudaSuccess; }
};

namespace detail {

template <class Iterator>
using Value = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

// An output iterator may have no type of its own.
template <class Output, class Otherwise>
using ValueOr = std::conditional_t<std::is_void_v<Value<Output>>, Otherwise, Value<Output>>;

template <class T, int Count, class Combine> T fold(T (&items)[Count], Combine combine)
{
    T total = items[0];
    for (int i = 1; i < Count; ++i) total = combine(total, items[i]);
    return total;
}

} // namespace detail
} // namespace cub
