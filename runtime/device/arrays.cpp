#include "device/arrays.h"
#include "device/allocations.h"
#include "device/call.h"
#include "device/capture.h"
#include "device/properties.h"
#include "device/queue.h"
#include <algorithm>

namespace cuda4cpu::api {
namespace {

using Arrays = Handles<cudaArray_t, Array>;
using Mipmaps = Handles<cudaMipmappedArray_t, Vector<cudaArray_t>>;

// The type of texture that such an array makes, or 0 if there can be no such array.
int type_of(cudaExtent extent, unsigned flags)
{
    const auto [width, height, depth] = extent;
    const bool layered = flags & cudaArrayLayered;
    if (!width) return 0;
    if (flags & cudaArrayCubemap) {
        if (width != height || !depth || (layered ? depth % 6 : depth != 6)) return 0;
        return layered ? cudaTextureTypeCubemapLayered : cudaTextureTypeCubemap;
    }
    if (layered) return !depth ? 0 : height ? cudaTextureType2DLayered : cudaTextureType1DLayered;
    if (depth) return height ? cudaTextureType3D : 0;
    return height ? cudaTextureType2D : cudaTextureType1D;
}

bool is_within_limits(int type, cudaExtent extent, unsigned flags, bool is_mipmap)
{
    const cudaDeviceProp &p = device_properties();
    const bool for_surface = flags & cudaArraySurfaceLoadStore;
    const bool for_gather = flags & cudaArrayTextureGather;
    auto fits = [&](size_t width, size_t height, size_t depth) {
        return extent.width <= width && extent.height <= height && extent.depth <= depth;
    };
    auto fits_3d = [&](const int *limits) { return fits(limits[0], limits[1], limits[2]); };
    auto fits_2d = [&](const int *limits) { return fits(limits[0], limits[1], 0); };
    if (for_gather && type != cudaTextureType2D) return false;
    switch (type) {
    case cudaTextureType1D:
        return fits(is_mipmap     ? p.maxTexture1DMipmap
                    : for_surface ? p.maxSurface1D
                                  : p.maxTexture1D,
                    0, 0);
    case cudaTextureType2D:
        return fits_2d(is_mipmap    ? p.maxTexture2DMipmap
                       : for_gather ? p.maxTexture2DGather
                                    : p.maxTexture2D);
    case cudaTextureType3D:
        return fits_3d(p.maxTexture3D) || (!for_surface && fits_3d(p.maxTexture3DAlt));
    case cudaTextureType1DLayered:
        return fits(p.maxTexture1DLayered[0], 0, p.maxTexture1DLayered[1]);
    case cudaTextureType2DLayered:
        return fits_3d(p.maxTexture2DLayered);
    case cudaTextureTypeCubemap:
    case cudaTextureTypeCubemapLayered:
        return fits(p.maxTextureCubemap, p.maxTextureCubemap, p.maxTextureCubemapLayered[1]);
    default:
        return false;
    }
}

// Fills in all but the image.
cudaError_t plan(const cudaChannelFormatDesc *channels, cudaExtent extent, unsigned flags,
                 bool is_mipmap, Array &array)
{
    if (flags & (cudaArraySparse | cudaArrayDeferredMapping)) return cudaErrorNotSupported;
    TRY(valid_if(!(flags & ~(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap |
                             cudaArrayTextureGather | cudaArrayColorAttachment))));
    TexelFormat format;
    TRY(parse_format(channels, format));
    array = {*channels, extent, flags, type_of(extent, flags), format, {}, is_mipmap};
    TRY(valid_if(is_within_limits(array.type, extent, flags, is_mipmap)));
    return refuse_unsafe_call();
}

cudaError_t make(Array array, cudaArray_t &handle)
{
    Image &image = array.image;
    image.width = int(array.extent.width);
    image.height = std::max(int(array.extent.height), 1);
    image.depth = std::max(int(array.extent.depth), 1);
    image.pitch = image.width * array.format.size();
    image.slice_pitch = image.pitch * image.height;
    void *memory = nullptr;
    TRY(allocate(&memory, image.slice_pitch * image.depth, MemoryKind::device));
    image.first = static_cast<char *>(memory);
    handle = the<Arrays>().add(array);
    return cudaSuccess;
}

void destroy(cudaArray_t handle)
{
    if (Allocation *memory = allocation_at(find_array(handle)->image.first)) release(*memory);
    the<Arrays>().remove(handle);
}

cudaError_t make_levels(Array array, unsigned count, Vector<cudaArray_t> &levels)
{
    auto &[width, height, depth] = array.extent;
    const bool is_volume = array.type == cudaTextureType3D;
    for (;;) {
        cudaArray_t level = nullptr;
        TRY(make(array, level));
        levels.push_back(level);
        if (levels.size() >= count || std::max({width, height, is_volume ? depth : 0}) == 1)
            return cudaSuccess;
        auto halve = [](size_t &size) { size = size > 1 ? size / 2 : size; };
        halve(width);
        halve(height);
        if (is_volume) halve(depth);
    }
}

// As cudaFree does.
cudaError_t wait_for_users()
{
    TRY(refuse_unsafe_call());
    return wait_for_device();
}

} // namespace

cudaError_t parse_format(const cudaChannelFormatDesc *given, TexelFormat &format)
{
    TRY(valid_if(given));
    const auto [x, y, z, w, kind] = *given;
    format = {TexelFormat::Kind(), w ? 4u : y ? 2u : 1u, unsigned(x) / 8};
    bool is_valid = (x == 8 || x == 16 || x == 32) && (!y || y == x) && z == w && (!w || w == y);
    if (kind == cudaChannelFormatKindFloat) {
        format.kind = TexelFormat::floating;
        is_valid = is_valid && x != 8;
    } else if (kind == cudaChannelFormatKindUnsigned) {
        format.kind = TexelFormat::unsigned_integer;
    } else if (kind >= cudaChannelFormatKindUnsignedNormalized8X1 &&
               kind <= cudaChannelFormatKindSignedNormalized16X4) {
        const int number = kind - cudaChannelFormatKindUnsignedNormalized8X1;
        format.kind = number < 6 ? TexelFormat::unsigned_integer : TexelFormat::signed_integer;
        format.is_normalized = true;
        is_valid = is_valid && format.channels == 1u << number % 3 && x == 8 << number / 3 % 2;
    } else if (kind > cudaChannelFormatKindNone) {
        return cudaErrorNotSupported;
    } else {
        is_valid = is_valid && kind == cudaChannelFormatKindSigned;
    }
    return is_valid ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
}

const Array *find_array(cudaArray_const_t handle)
{
    return the<Arrays>().find(const_cast<cudaArray_t>(handle));
}

const Vector<cudaArray_t> *find_levels(cudaMipmappedArray_const_t handle)
{
    return the<Mipmaps>().find(const_cast<cudaMipmappedArray_t>(handle));
}

void reset_arrays()
{
    the<Arrays>() = {};
    the<Mipmaps>() = {};
}

cudaError_t make_array(cudaArray_t *handle, const cudaChannelFormatDesc *channels,
                       cudaExtent extent, unsigned flags)
{
    Array array;
    TRY(answer(handle, nullptr));
    TRY(plan(channels, extent, flags, false, array));
    return make(array, *handle);
}

cudaError_t make_mipmap(cudaMipmappedArray_t *mipmap, const cudaChannelFormatDesc *format,
                        cudaExtent extent, unsigned levels, unsigned flags)
{
    Array largest;
    TRY(answer(mipmap, nullptr));
    TRY(plan(format, extent, flags, true, largest));
    Vector<cudaArray_t> made;
    if (cudaError_t error = make_levels(largest, levels, made)) {
        std::for_each(made.begin(), made.end(), destroy);
        return error;
    }
    return answer(mipmap, the<Mipmaps>().add(made));
}

cudaError_t free_array(cudaArray_t array)
{
    if (!array) return cudaSuccess;
    TRY(wait_for_users());
    const Array *found = find_array(array);
    if (!found || found->is_level) return cudaErrorInvalidResourceHandle;
    destroy(array);
    return cudaSuccess;
}

cudaError_t free_mipmap(cudaMipmappedArray_t mipmap)
{
    if (!mipmap) return cudaSuccess;
    TRY(wait_for_users());
    const auto *levels = find_levels(mipmap);
    if (!levels) return cudaErrorInvalidResourceHandle;
    std::for_each(levels->begin(), levels->end(), destroy);
    the<Mipmaps>().remove(mipmap);
    return cudaSuccess;
}

} // namespace cuda4cpu::api
