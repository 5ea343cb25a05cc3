// The driver API's allocations, pointers, arrays and textures, where they differ from the
// runtime's.
#include "api/driver/entry.h"
#include "device/arrays.h"
#include "device/pointers.h"
#include <cstring>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// The driver refuses a size of 0.

cudaError_t allocate(void **pointer, size_t size)
{
    return size ? cudaMalloc(pointer, size) : refuse();
}

cudaError_t allocate_managed(void **pointer, size_t size, unsigned flags)
{
    return size ? cudaMallocManaged(pointer, size, flags) : refuse();
}

cudaError_t allocate_pitched(void **pointer, size_t *pitch, size_t width, size_t height,
                             unsigned element_size)
{
    const bool is_valid =
        width && height && (element_size == 4 || element_size == 8 || element_size == 16);
    return is_valid ? cudaMallocPitch(pointer, pitch, width, height) : refuse();
}

cudaError_t advise(const void *pointer, size_t size, cudaMemoryAdvise advice,
                   cudaMemLocation location)
{
    return cudaMemAdvise(pointer, size, advice, location);
}

cudaError_t get_attribute(void *value, hipPointer_attribute attribute, void *pointer)
{
    TRY(call_device(get_pointer_attribute, value, attribute, pointer));
    auto *type = static_cast<unsigned *>(value);
    if (attribute == HIP_POINTER_ATTRIBUTE_MEMORY_TYPE && *type == hipMemoryTypeManaged)
        *type = CU_MEMORYTYPE_DEVICE;
    return cudaSuccess;
}

size_t size_of(CUpointer_attribute attribute)
{
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
        return sizeof(void *);
    default:
        return sizeof(unsigned);
    }
}

// What a pointer lacks is 0, even if CUDA does not know it at all.
cudaError_t get_attributes(unsigned count, const CUpointer_attribute *attributes, void **values,
                           void *pointer)
{
    if (!count || !attributes || !values) return refuse();
    cudaPointerAttributes known = {};
    TRY(cudaPointerGetAttributes(&known, pointer));
    for (unsigned i = 0; i < count; ++i) {
        const bool wants_host = attributes[i] == CU_POINTER_ATTRIBUTE_HOST_POINTER;
        if (!values[i]) return refuse();
        if (wants_host ? known.hostPointer : known.devicePointer)
            TRY(get_attribute(values[i], recast(attributes[i]), pointer));
        else
            std::memset(values[i], 0, size_of(attributes[i]));
    }
    return cudaSuccess;
}

constexpr struct {
    CUarray_format format;
    cudaChannelFormatKind kind;
    int bits;
} formats[] = {
    {CU_AD_FORMAT_UNSIGNED_INT8, cudaChannelFormatKindUnsigned, 8},
    {CU_AD_FORMAT_UNSIGNED_INT16, cudaChannelFormatKindUnsigned, 16},
    {CU_AD_FORMAT_UNSIGNED_INT32, cudaChannelFormatKindUnsigned, 32},
    {CU_AD_FORMAT_SIGNED_INT8, cudaChannelFormatKindSigned, 8},
    {CU_AD_FORMAT_SIGNED_INT16, cudaChannelFormatKindSigned, 16},
    {CU_AD_FORMAT_SIGNED_INT32, cudaChannelFormatKindSigned, 32},
    {CU_AD_FORMAT_HALF, cudaChannelFormatKindFloat, 16},
    {CU_AD_FORMAT_FLOAT, cudaChannelFormatKindFloat, 32},
};

// For a bad format, gives one that the runtime refuses.
cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count)
{
    for (const auto &row : formats)
        if (row.format == format && count >= 1 && count <= 4)
            return cuda4cpu::channels_of(int(count), row.bits, row.kind);
    return {};
}

cudaError_t create_3d_array(cudaArray_t *array, const CUDA_ARRAY3D_DESCRIPTOR *shape)
{
    if (!shape) return refuse();
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    return cudaMalloc3DArray(array, &channels, {shape->Width, shape->Height, shape->Depth},
                             shape->Flags);
}

cudaError_t create_array(cudaArray_t *array, const CUDA_ARRAY_DESCRIPTOR *shape)
{
    if (!shape) return refuse();
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    return cudaMallocArray(array, &channels, shape->Width, shape->Height);
}

cudaError_t create_mipmap(cudaMipmappedArray_t *mipmap, const CUDA_ARRAY3D_DESCRIPTOR *shape,
                          unsigned levels)
{
    if (!shape) return refuse();
    const cudaChannelFormatDesc channels = channels_of(shape->Format, shape->NumChannels);
    return cudaMallocMipmappedArray(mipmap, &channels, {shape->Width, shape->Height, shape->Depth},
                                    levels, shape->Flags);
}

cudaError_t describe_3d_array(CUDA_ARRAY3D_DESCRIPTOR *shape, cudaArray_t handle)
{
    return call(__func__, [&] {
        const Array *array = find_array(handle);
        if (!array) return cudaErrorInvalidResourceHandle;
        const auto [width, height, depth] = array->extent;
        for (const auto &row : formats)
            if (row.kind == array->channels.f && row.bits == array->channels.x)
                return answer(shape, CUDA_ARRAY3D_DESCRIPTOR{width, height, depth, row.format,
                                                             array->format.channels, array->flags});
        return cudaErrorNotSupported;
    });
}

cudaError_t describe_array(CUDA_ARRAY_DESCRIPTOR *shape, cudaArray_t array)
{
    CUDA_ARRAY3D_DESCRIPTOR full;
    TRY(describe_3d_array(&full, array));
    if (!shape || full.Depth) return refuse();
    return answer(shape,
                  CUDA_ARRAY_DESCRIPTOR{full.Width, full.Height, full.Format, full.NumChannels});
}

cudaResourceDesc resource_of(const CUDA_RESOURCE_DESC &given)
{
    // Both kinds of array have their handle in the same place.
    cudaResourceDesc resource = {recast(given.resType), {{recast(given.res.array.hArray)}}, 0};
    if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
        const auto &[start, format, channels, size] = given.res.linear;
        resource.res.linear = {recast(start), channels_of(format, channels), size};
    } else if (given.resType == CU_RESOURCE_TYPE_PITCH2D) {
        const auto &[start, format, channels, width, height, pitch] = given.res.pitch2D;
        resource.res.pitch2D = {recast(start), channels_of(format, channels), width, height, pitch};
    }
    return resource;
}

cudaError_t get_channels(cudaChannelFormatDesc &channels, const cudaResourceDesc &resource)
{
    if (resource.resType >= cudaResourceTypeLinear)
        return answer(&channels, resource.res.linear.desc);
    cudaArray_t array = resource.res.array.array;
    if (resource.resType == cudaResourceTypeMipmappedArray)
        TRY(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, 0));
    return cudaGetChannelDesc(&channels, array);
}

cudaError_t create_texture(CUtexObject *object, const CUDA_RESOURCE_DESC *memory,
                           const CUDA_TEXTURE_DESC *given, const CUDA_RESOURCE_VIEW_DESC *view)
{
    if (!memory || !given) return refuse();
    if (view) return refuse(cudaErrorNotSupported);
    const cudaResourceDesc resource = resource_of(*memory);
    cudaChannelFormatDesc channels = {};
    TRY(get_channels(channels, resource));
    auto has = [&](unsigned flag) { return (given->flags & flag) != 0; };
    const bool normalizes = !has(CU_TRSF_READ_AS_INTEGER) && channels.x < 32;
    const auto &[u, v, w] = given->addressMode;
    const auto &[red, green, blue, alpha] = given->borderColor;
    const cudaTextureDesc settings = {{recast(u), recast(v), recast(w)},
                                      recast(given->filterMode),
                                      normalizes ? cudaReadModeNormalizedFloat
                                                 : cudaReadModeElementType,
                                      has(CU_TRSF_SRGB),
                                      {red, green, blue, alpha},
                                      has(CU_TRSF_NORMALIZED_COORDINATES),
                                      given->maxAnisotropy,
                                      recast(given->mipmapFilterMode),
                                      given->mipmapLevelBias,
                                      given->minMipmapLevelClamp,
                                      given->maxMipmapLevelClamp,
                                      has(CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION),
                                      has(CU_TRSF_SEAMLESS_CUBEMAP)};
    return cudaCreateTextureObject(object, &resource, &settings, nullptr);
}

cudaError_t create_surface(CUsurfObject *object, const CUDA_RESOURCE_DESC *memory)
{
    if (!memory) return refuse();
    const cudaResourceDesc resource = resource_of(*memory);
    return cudaCreateSurfaceObject(object, &resource);
}

} // namespace
} // namespace cuda4cpu::api

DRIVER_AS(cuMemAlloc, allocate)
DRIVER_AS(cuMemAllocManaged, allocate_managed)
DRIVER_AS(cuMemAllocPitch, allocate_pitched)
DRIVER_AS(cuMemAdvise, advise)
DRIVER_AS(cuPointerGetAttribute, get_attribute)
DRIVER_AS(cuPointerGetAttributes, get_attributes)
DRIVER_AS(cuArrayCreate, create_array)
DRIVER_AS(cuArray3DCreate, create_3d_array)
DRIVER_AS(cuMipmappedArrayCreate, create_mipmap)
DRIVER_AS(cuArrayGetDescriptor, describe_array)
DRIVER_AS(cuArray3DGetDescriptor, describe_3d_array)
DRIVER_AS(cuTexObjectCreate, create_texture)
DRIVER_AS(cuSurfObjectCreate, create_surface)
