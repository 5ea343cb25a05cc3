// Binding texture and surface references. Each binding makes an object.
#include "device/call.h"
#include "device/properties.h"
#include "device/textures/objects.h"
#include "device/textures/references.h"
#include <algorithm>
#include <cstring>
#include <utility>

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

template <class Reference> void declare(const Reference *reference)
{
    std::lock_guard lock(state_mutex);
    the<Set<const Reference *>>().insert(reference);
}

// Runs body(the reference), which the API takes as const and yet changes.
template <class Reference, class Body>
CUDA4CPU_INLINE cudaError_t with(const char *function, const Reference *reference, Body body)
{
    return call(function, [&] {
        if (the<Set<const Reference *>>().count(reference))
            return body(*const_cast<Reference *>(reference));
        return std::is_same_v<Reference, textureReference> ? cudaErrorInvalidTexture
                                                           : cudaErrorInvalidSurface;
    });
}

void rebind(textureReference &reference, cudaTextureObject_t object, size_t offset)
{
    destroy_object(std::exchange(reference.cuda4cpu_object, object), false);
    reference.cuda4cpu_offset = offset;
}

cudaError_t bind(textureReference &reference, const cudaResourceDesc &resource, size_t offset = 0)
{
    cudaTextureObject_t object = 0;
    TRY(create_texture(&object, resource, settings_of(reference), nullptr));
    rebind(reference, object, offset);
    return cudaSuccess;
}

// A texture starts at an aligned address. The program adds the offset to what it fetches.
struct AlignedMemory {
    char *start;
    size_t offset, available, element_size;
};

cudaError_t align(const void *memory, const cudaChannelFormatDesc *channels, size_t *offset,
                  AlignedMemory &aligned)
{
    TexelFormat format;
    TRY(parse_format(channels, format));
    TRY(measure_linear_memory(memory, aligned.offset, aligned.available));
    aligned.start = static_cast<char *>(const_cast<void *>(memory)) - aligned.offset;
    aligned.element_size = format.size();
    return offset ? answer(offset, aligned.offset) : valid_if(aligned.offset == 0);
}

cudaError_t check_channels(const cudaChannelFormatDesc *given, cudaArray_const_t handle)
{
    const Array *array = find_array(handle);
    if (!array) return cudaErrorInvalidResourceHandle;
    const bool agrees = !given || !std::memcmp(given, &array->channels, sizeof *given);
    return agrees ? cudaSuccess : cudaErrorInvalidChannelDescriptor;
}

cudaResourceDesc resource_of(cudaArray_const_t array)
{
    return {cudaResourceTypeArray, {{const_cast<cudaArray_t>(array)}}, 0};
}

} // namespace
} // namespace cuda4cpu::api

void cuda4cpu::declare_reference(const textureReference *reference) { declare(reference); }
void cuda4cpu::declare_reference(const surfaceReference *reference) { declare(reference); }
void cuda4cpu::copy_reference(void *to, const void *from, size_t size)
{
    std::memcpy(to, from, size);
}

cudaError_t cudaBindTexture(size_t *offset, const textureReference *reference, const void *memory,
                            const cudaChannelFormatDesc *format, size_t size)
{
    return with(__func__, reference, [&](textureReference &found) {
        // Programs bind their empty buffers along with the others.
        if (!memory || !size) return rebind(found, 0, 0), cudaSuccess;
        AlignedMemory aligned = {};
        TRY(align(memory, format, offset, aligned));
        if (size == UINT_MAX)
            size = std::min(aligned.available,
                            device_properties().maxTexture1DLinear * aligned.element_size -
                                aligned.offset);
        cudaResourceDesc resource = {cudaResourceTypeLinear, {}, 0};
        resource.res.linear = {aligned.start, *format, aligned.offset + size};
        return bind(found, resource, aligned.offset);
    });
}

cudaError_t cudaBindTexture2D(size_t *offset, const textureReference *reference, const void *memory,
                              const cudaChannelFormatDesc *format, size_t width, size_t height,
                              size_t pitch)
{
    return with(__func__, reference, [&](textureReference &found) {
        AlignedMemory aligned = {};
        TRY(align(memory, format, offset, aligned));
        cudaResourceDesc resource = {cudaResourceTypePitch2D, {}, 0};
        resource.res.pitch2D = {aligned.start, *format,
                                aligned.offset / aligned.element_size + width, height, pitch};
        return bind(found, resource, aligned.offset);
    });
}

cudaError_t cudaBindTextureToArray(const textureReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format)
{
    return with(__func__, reference, [&](textureReference &found) {
        TRY(check_channels(format, array));
        return bind(found, resource_of(array));
    });
}

cudaError_t cudaBindTextureToMipmappedArray(const textureReference *reference,
                                            cudaMipmappedArray_const_t mipmap,
                                            const cudaChannelFormatDesc *format)
{
    return with(__func__, reference, [&](textureReference &found) {
        const auto *levels = find_levels(mipmap);
        TRY(check_channels(format, levels ? levels->front() : nullptr));
        cudaResourceDesc resource = {cudaResourceTypeMipmappedArray, {}, 0};
        resource.res.mipmap = {const_cast<cudaMipmappedArray_t>(mipmap)};
        return bind(found, resource);
    });
}

cudaError_t cudaUnbindTexture(const textureReference *reference)
{
    return with(__func__, reference,
                [&](textureReference &found) { return rebind(found, 0, 0), cudaSuccess; });
}

cudaError_t cudaGetTextureAlignmentOffset(size_t *offset, const textureReference *reference)
{
    return with(__func__, reference, [&](const textureReference &found) {
        if (!image_objects.find(found.cuda4cpu_object, false))
            return cudaErrorInvalidTextureBinding;
        return answer(offset, found.cuda4cpu_offset);
    });
}

cudaError_t cudaGetTextureReference(const textureReference **reference, const void *symbol)
{
    return with(__func__, static_cast<const textureReference *>(symbol),
                [&](const textureReference &found) { return answer(reference, &found); });
}

cudaError_t cudaBindSurfaceToArray(const surfaceReference *reference, cudaArray_const_t array,
                                   const cudaChannelFormatDesc *format)
{
    return with(__func__, reference, [&](surfaceReference &found) {
        cudaSurfaceObject_t object = 0;
        TRY(check_channels(format, array));
        TRY(create_surface(&object, resource_of(array)));
        destroy_object(std::exchange(found.cuda4cpu_object, object), true);
        return cudaSuccess;
    });
}

cudaError_t cudaGetSurfaceReference(const surfaceReference **reference, const void *symbol)
{
    return with(__func__, static_cast<const surfaceReference *>(symbol),
                [&](const surfaceReference &found) { return answer(reference, &found); });
}
