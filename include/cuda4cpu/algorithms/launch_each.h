// Runs the algorithms of Thrust and CUB as kernels, so that streams order them, the checker sees
// them and a functor takes its device side. In a host source there is only one side.
#pragma once
#include <cuda4cpu/launch.h>

namespace cuda4cpu {

constexpr unsigned threads_for_each = 256;

// A program may have sources of both kinds, whose functions must not stand in for each other.
#ifdef __CUDACC__
inline namespace in_device_source {
#else
inline namespace in_host_source {
#endif

template <class Body> __global__ void each_index(Body body, size_t count)
{
    const size_t index = size_t(blockIdx.x) * threads_for_each + threadIdx.x;
    if (index < count) body(index);
}

template <class Body> struct EachIndex {
    static constexpr auto __body() { return &each_index<Body>; }
};

// Calls body(0), body(1), ... each in a CUDA thread of its own. `name` is the kernel's in reports.
// Inside a kernel, the calling thread does it all.
template <class Body>
void launch_each(const char *name, size_t count, cudaStream_t stream, Body body)
{
    if (cuda4cpu_on_device) {
        for (size_t index = 0; index < count; ++index) body(index);
    } else if (count) {
        Launch configuration(__LINE__, unsigned((count + threads_for_each - 1) / threads_for_each),
                             unsigned(count < threads_for_each ? count : threads_for_each), 0,
                             stream);
        configuration.name = name;
#ifdef __CUDACC__
        each_index<Body>(static_cast<Body &&>(body), count);
#else
        void *arguments[] = {__builtin_addressof(body), &count};
        submit(detail::describe_kernel<EachIndex<Body>>({__LINE__, __FILE__, name, name}),
               arguments);
#endif
    }
}

} // namespace in_device_source or in_host_source

// Combines the items from `begin` up to `end`, of which there is at least one. It goes by halves,
// so that a sum of floats is as accurate as a GPU's.
template <class T, class Items, class Combine>
T reduce_by_halves(Items items, ptrdiff_t begin, ptrdiff_t end, Combine &combine)
{
    if (end - begin > 32) {
        const ptrdiff_t middle = begin + (end - begin) / 2;
        T left = reduce_by_halves<T>(items, begin, middle, combine);
        T right = reduce_by_halves<T>(items, middle, end, combine);
        return combine(left, right);
    }
    T total = items(begin);
    while (++begin < end) {
        T next = items(begin);
        total = combine(total, next);
    }
    return total;
}

} // namespace cuda4cpu
