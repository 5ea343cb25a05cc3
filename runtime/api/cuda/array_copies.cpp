// The copies that name an array by an offset in bytes and a row.
#include "device/arrays.h"
#include "device/call.h"
#include "device/copies.h"

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// These take an array's first layer as one run of bytes.
cudaError_t straighten(Side &side, size_t size)
{
    if (!side.array) return side.pitch = size, cudaSuccess;
    const Array *array = find_array(side.array);
    if (!array) return cudaErrorInvalidResourceHandle;
    const Image &image = array->image;
    TRY(valid_if(side.position.x < image.pitch && side.position.y < size_t(image.height)));
    side.position = {side.position.x + side.position.y * image.pitch, 0, 0};
    side.is_one_row = true;
    return cudaSuccess;
}

cudaError_t copy_run(Side to, Side from, size_t size, cudaMemcpyKind kind, Order order)
{
    TRY(straighten(to, size));
    TRY(straighten(from, size));
    return copy_pitched(to, from, {size, 1, 1}, kind, order);
}

Side in_array(cudaArray_const_t array, size_t x, size_t y)
{
    return {nullptr, 0, 0, {x, y, 0}, array};
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind)
{
    return call(__func__, [&] {
        return copy_pitched(in_array(to, x, y), {from, pitch, height}, {width, height, 1}, kind,
                            blocking);
    });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_pitched(in_array(to, x, y), {from, pitch, height}, {width, height, 1}, kind,
                            in_stream(stream));
    });
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind)
{
    return call(__func__, [&] {
        return copy_pitched({to, pitch, height}, in_array(from, x, y), {width, height, 1}, kind,
                            blocking);
    });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_pitched({to, pitch, height}, in_array(from, x, y), {width, height, 1}, kind,
                            in_stream(stream));
    });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind)
{
    return call(__func__, [&] {
        return copy_pitched(in_array(to, to_x, to_y), in_array(from, from_x, from_y),
                            {width, height, 1}, kind, blocking);
    });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
                              cudaMemcpyKind kind)
{
    return call(__func__,
                [&] { return copy_run(in_array(to, x, y), {from, 0, 1}, size, kind, blocking); });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t size, cudaMemcpyKind kind, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_run(in_array(to, x, y), {from, 0, 1}, size, kind, in_stream(stream));
    });
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
                                cudaMemcpyKind kind)
{
    return call(__func__,
                [&] { return copy_run({to, 0, 1}, in_array(from, x, y), size, kind, blocking); });
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t size, cudaMemcpyKind kind, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_run({to, 0, 1}, in_array(from, x, y), size, kind, in_stream(stream));
    });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t size, cudaMemcpyKind kind)
{
    return call(__func__, [&] {
        return copy_run(in_array(to, to_x, to_y), in_array(from, from_x, from_y), size, kind,
                        blocking);
    });
}
