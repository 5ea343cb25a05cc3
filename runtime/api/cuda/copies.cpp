// Copies and fills.
#include "device/copies.h"
#include "device/call.h"
#include "device/properties.h"

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

cudaError_t copy_peer(void *to, int to_device, const void *from, int from_device, size_t size,
                      Order order)
{
    TRY(check_device(to_device));
    TRY(check_device(from_device));
    return copy_1d(to, from, size, cudaMemcpyDeviceToDevice, order);
}

cudaError_t copy_to_symbol(const void *symbol, const void *from, size_t size, size_t offset,
                           cudaMemcpyKind kind, Order order)
{
    TRY(check_copy_to_symbol(symbol, size, offset, kind));
    return copy_1d(static_cast<char *>(const_cast<void *>(symbol)) + offset, from, size, kind,
                   order);
}

cudaError_t copy_from_symbol(void *to, const void *symbol, size_t size, size_t offset,
                             cudaMemcpyKind kind, Order order)
{
    TRY(check_copy_from_symbol(symbol, size, offset, kind));
    return copy_1d(to, static_cast<const char *>(symbol) + offset, size, kind, order);
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, cudaMemcpyKind kind)
{
    return call(__func__, [&] { return copy_1d(to, from, size, kind, blocking); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return call(__func__, [&] { return copy_1d(to, from, size, kind, in_stream(stream)); });
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind)
{
    return call(__func__, [&] {
        return copy_pitched({to, to_pitch, height}, {from, from_pitch, height}, {width, height, 1},
                            kind, blocking);
    });
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_pitched({to, to_pitch, height}, {from, from_pitch, height}, {width, height, 1},
                            kind, in_stream(stream));
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy)
{
    return call(__func__, [&] { return copy_3d(copy, blocking); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream)
{
    return call(__func__, [&] { return copy_3d(copy, in_stream(stream)); });
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
    return call(__func__,
                [&] { return copy_peer(to, to_device, from, from_device, size, blocking); });
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t size, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_peer(to, to_device, from, from_device, size, in_stream(stream));
    });
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *copy)
{
    return call(__func__, [&] { return copy_3d(copy, blocking); });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *copy, cudaStream_t stream)
{
    return call(__func__, [&] { return copy_3d(copy, in_stream(stream)); });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
                               cudaMemcpyKind kind)
{
    return call(__func__,
                [&] { return copy_to_symbol(symbol, from, size, offset, kind, blocking); });
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_to_symbol(symbol, from, size, offset, kind, in_stream(stream));
    });
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind)
{
    return call(__func__,
                [&] { return copy_from_symbol(to, symbol, size, offset, kind, blocking); });
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream)
{
    return call(__func__, [&] {
        return copy_from_symbol(to, symbol, size, offset, kind, in_stream(stream));
    });
}

cudaError_t cudaMemset(void *to, int value, size_t size)
{
    return call(__func__, [&] { return fill({to, size, 1}, value, {size, 1, 1}, blocking); });
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t size, cudaStream_t stream)
{
    return call(__func__,
                [&] { return fill({to, size, 1}, value, {size, 1, 1}, in_stream(stream)); });
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
{
    return call(__func__,
                [&] { return fill({to, pitch, height}, value, {width, height, 1}, blocking); });
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return call(__func__, [&] {
        return fill({to, pitch, height}, value, {width, height, 1}, in_stream(stream));
    });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent)
{
    return call(__func__, [&] { return fill(side_of(to), value, extent, blocking); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream)
{
    return call(__func__, [&] { return fill(side_of(to), value, extent, in_stream(stream)); });
}
