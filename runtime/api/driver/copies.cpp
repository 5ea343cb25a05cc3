// The copies and fills of the driver API, and those of HIP that are like them.
#include "api/copies.h"
#include "api/driver/entry.h"
#include <tuple>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// One side of a copy, and the kind of memory that the program says it is.
struct End {
    Side side;
    CUmemorytype type;
};

cudaError_t copy_between(const End &to, const End &from, cudaExtent extent, Order order)
{
    for (CUmemorytype type : {to.type, from.type})
        TRY(valid_if(type >= CU_MEMORYTYPE_HOST && type <= CU_MEMORYTYPE_UNIFIED));
    const bool to_host = to.type == CU_MEMORYTYPE_HOST;
    cudaMemcpyKind kind = to_host ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
    if (to.type == CU_MEMORYTYPE_UNIFIED || from.type == CU_MEMORYTYPE_UNIFIED)
        kind = cudaMemcpyDefault;
    else if (from.type == CU_MEMORYTYPE_HOST)
        kind = to_host ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    return copy_pitched(to.side, from.side, extent, kind, order);
}

// The parts of CUDA_MEMCPY2D and its kin that describe one side.
End end_of(CUmemorytype type, const void *host, const void *device, cudaArray_const_t array,
           size_t pitch, cudaPos position)
{
    if (type == CU_MEMORYTYPE_ARRAY) return {{nullptr, 0, 0, position, array}, type};
    return {{type == CU_MEMORYTYPE_HOST ? host : device, pitch, 0, position}, type};
}

CUmemorytype type_of(CUmemorytype type) { return type; }

CUmemorytype type_of(hipMemoryType type)
{
    if (type == hipMemoryTypeArray) return CU_MEMORYTYPE_ARRAY;
    if (type == hipMemoryTypeUnified) return CU_MEMORYTYPE_UNIFIED;
    return CUmemorytype(type <= hipMemoryTypeDevice ? type : 0);
}

template <class Description> cudaError_t copy_described(const Description *p, Order order)
{
    TRY(valid_if(p));
    End to = end_of(type_of(p->dstMemoryType), p->dstHost, recast(p->dstDevice),
                    recast(p->dstArray), p->dstPitch, {p->dstXInBytes, p->dstY, 0});
    End from = end_of(type_of(p->srcMemoryType), p->srcHost, recast(p->srcDevice),
                      recast(p->srcArray), p->srcPitch, {p->srcXInBytes, p->srcY, 0});
    cudaExtent extent = {p->WidthInBytes, p->Height, 1};
    if constexpr (std::is_same_v<Description, CUDA_MEMCPY3D>) {
        TRY(valid_if(!p->srcLOD && !p->dstLOD));
        to.side.position.z = p->dstZ, to.side.height = p->dstHeight;
        from.side.position.z = p->srcZ, from.side.height = p->srcHeight;
        extent.depth = p->Depth;
    }
    // One row needs no pitch.
    for (Side *side : {&to.side, &from.side})
        if (!side->pitch && extent.height == 1 && extent.depth == 1)
            side->pitch = side->position.x + extent.width;
    return copy_between(to, from, extent, order);
}

// Each of these takes the order first, and then the arguments of the function without Async.

template <class Description> cudaError_t copy_shape(Order order, const Description *description)
{
    return call(__func__, [&] { return copy_described(description, order); });
}

template <cudaMemcpyKind kind, class To, class From>
cudaError_t copy_bytes(Order order, To to, From from, size_t size)
{
    return order.host_waits ? cudaMemcpy(recast(to), recast(from), size, kind)
                            : cudaMemcpyAsync(recast(to), recast(from), size, kind, order.stream);
}

cudaError_t copy_peer(Order order, CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t size)
{
    int version = 0;
    for (CUcontext context : {to_context, from_context})
        TRY(hipCtxGetApiVersion(context, &version));
    return copy_bytes<cudaMemcpyDeviceToDevice>(order, to, from, size);
}

End in_row(const void *host, size_t size) { return {{host, size, 1}, CU_MEMORYTYPE_HOST}; }
End in_row(CUdeviceptr device, size_t size)
{
    return {{recast(device), size, 1}, CU_MEMORYTYPE_DEVICE};
}
End in_array(CUarray array, size_t x)
{
    return end_of(CU_MEMORYTYPE_ARRAY, {}, {}, recast(array), 0, {x, 0, 0});
}

cudaError_t copy_row(Order order, const End &to, const End &from, size_t size)
{
    return call(__func__, [&] { return copy_between(to, from, {size, 1, 1}, order); });
}

template <class From>
cudaError_t copy_to_array(Order order, CUarray to, size_t x, From from, size_t size)
{
    return copy_row(order, in_array(to, x), in_row(from, size), size);
}

template <class To>
cudaError_t copy_from_array(Order order, To to, CUarray from, size_t x, size_t size)
{
    return copy_row(order, in_row(to, size), in_array(from, x), size);
}

cudaError_t copy_arrays(Order order, CUarray to, size_t to_x, CUarray from, size_t from_x,
                        size_t size)
{
    return copy_row(order, in_array(to, to_x), in_array(from, from_x), size);
}

template <class T>
cudaError_t fill(Order order, CUdeviceptr to, size_t pitch, T value, size_t width, size_t height)
{
    return call(__func__, [&] {
        return fill_elements({recast(to), pitch, height}, value, sizeof value, width, order);
    });
}

template <class T> cudaError_t fill(Order order, CUdeviceptr to, T value, size_t count)
{
    return fill(order, to, 0, value, count, 1);
}

// Gives body(the order of the last argument's stream, the other arguments).
template <class Body, class Arguments, size_t... I>
cudaError_t with_stream_last(Body body, const Arguments &arguments, std::index_sequence<I...>)
{
    return body(in_stream(std::get<sizeof...(I)>(arguments)), std::get<I>(arguments)...);
}

} // namespace
} // namespace cuda4cpu::api

#define BLOCKING(name, ...) DRIVER_ENTRY(name, __VA_ARGS__(blocking, arguments...))
#define WITH_ASYNC(name, ...)                                                                      \
    BLOCKING(name, __VA_ARGS__)                                                                    \
    DRIVER_ENTRY(name##Async,                                                                      \
                 with_stream_last([](auto... all) { return __VA_ARGS__(all...); },                 \
                                  std::tuple(arguments...),                                        \
                                  std::make_index_sequence<sizeof...(arguments) - 1>()))

WITH_ASYNC(cuMemcpy, copy_bytes<cudaMemcpyDefault>)
WITH_ASYNC(cuMemcpyHtoD, copy_bytes<cudaMemcpyHostToDevice>)
WITH_ASYNC(cuMemcpyDtoH, copy_bytes<cudaMemcpyDeviceToHost>)
WITH_ASYNC(cuMemcpyDtoD, copy_bytes<cudaMemcpyDeviceToDevice>)
WITH_ASYNC(cuMemcpyPeer, copy_peer)
WITH_ASYNC(cuMemcpyHtoA, copy_to_array)
WITH_ASYNC(cuMemcpyAtoH, copy_from_array)
BLOCKING(cuMemcpyDtoA, copy_to_array)
BLOCKING(cuMemcpyAtoD, copy_from_array)
BLOCKING(cuMemcpyAtoA, copy_arrays)
WITH_ASYNC(cuMemcpy2D, copy_shape)
BLOCKING(cuMemcpy2DUnaligned, copy_shape)
WITH_ASYNC(cuMemcpy3D, copy_shape)
WITH_ASYNC(cuMemsetD8, fill)
WITH_ASYNC(cuMemsetD16, fill)
WITH_ASYNC(cuMemsetD32, fill)
WITH_ASYNC(cuMemsetD2D8, fill)
WITH_ASYNC(cuMemsetD2D16, fill)
WITH_ASYNC(cuMemsetD2D32, fill)

hipError_t cuda4cpu_hip_fill(const char *function, void *to, unsigned value, unsigned element_size,
                             size_t count, hipStream_t stream, int blocking)
{
    return call(function, [&] {
        return fill_elements({to, 0, 1}, value, element_size, count, {stream, blocking != 0});
    });
}

hipError_t cuda4cpu_hip_copy_2d(const hip_Memcpy2D *copy, hipStream_t stream, int blocking)
{
    return call("hipMemcpyParam2D", [&] { return copy_described(copy, {stream, blocking != 0}); });
}
