// Arrays and mipmaps.
#include "device/arrays.h"
#include "device/call.h"

using namespace cuda4cpu::api;

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind)
{
    return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags)
{
    return call(__func__, [&] { return make_array(array, format, {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags)
{
    return call(__func__, [&] { return make_array(array, format, extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
    return call(__func__, [&] { return free_array(array); });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *format, cudaExtent *extent, unsigned *flags,
                             cudaArray_t array)
{
    return call(__func__, [&] {
        const Array *found = find_array(array);
        if (!found) return cudaErrorInvalidResourceHandle;
        if (format) *format = found->channels;
        if (extent) *extent = found->extent;
        if (flags) *flags = found->flags;
        return cudaSuccess;
    });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *format, cudaArray_const_t array)
{
    return call(__func__, [&] {
        const Array *found = find_array(array);
        return found ? answer(format, found->channels) : cudaErrorInvalidResourceHandle;
    });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const cudaChannelFormatDesc *format, cudaExtent extent,
                                     unsigned levels, unsigned flags)
{
    return call(__func__, [&] { return make_mipmap(mipmap, format, extent, levels, flags); });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level)
{
    return call(__func__, [&] {
        const auto *levels = find_levels(mipmap);
        if (!levels) return cudaErrorInvalidResourceHandle;
        TRY(valid_if(level < levels->size()));
        return answer(array, (*levels)[level]);
    });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap)
{
    return call(__func__, [&] { return free_mipmap(mipmap); });
}
