// Texture and surface objects.
#include "device/call.h"
#include "device/properties.h"
#include "device/textures/objects.h"

using namespace cuda4cpu::api;

namespace cuda4cpu::api {
namespace {

// Runs body(the object).
template <class Body>
CUDA4CPU_INLINE cudaError_t about(const char *function, uint64_t handle, bool is_surface, Body body)
{
    return call(function, [&] {
        const ImageObject *object = image_objects.find(handle, is_surface);
        return object ? body(*object) : cudaErrorInvalidValue;
    });
}

} // namespace
} // namespace cuda4cpu::api

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *settings,
                                    const cudaResourceViewDesc *view)
{
    return call(__func__, [&] {
        TRY(valid_if(resource && settings));
        return create_texture(object, *resource, *settings, view);
    });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
    return call(__func__, [&] { return destroy_object(object, false); });
}

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *resource, cudaTextureObject_t object)
{
    return about(__func__, object, false,
                 [&](const ImageObject &found) { return answer(resource, found.resource); });
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *settings, cudaTextureObject_t object)
{
    return about(__func__, object, false,
                 [&](const ImageObject &found) { return answer(settings, found.settings); });
}

cudaError_t cudaGetTextureObjectResourceViewDesc(cudaResourceViewDesc *view,
                                                 cudaTextureObject_t object)
{
    return about(__func__, object, false, [&](const ImageObject &found) {
        return found.view ? answer(view, *found.view) : cudaErrorInvalidValue;
    });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *width, const cudaChannelFormatDesc *format,
                                                 int device)
{
    return call<Needs::nothing>(__func__, [&] {
        TexelFormat parsed;
        TRY(check_device(device));
        TRY(parse_format(format, parsed));
        return answer(width, device_properties().maxTexture1DLinear);
    });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object, const cudaResourceDesc *resource)
{
    return call(__func__, [&] {
        return resource ? create_surface(object, *resource) : cudaErrorInvalidValue;
    });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object)
{
    return call(__func__, [&] { return destroy_object(object, true); });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *resource, cudaSurfaceObject_t object)
{
    return about(__func__, object, true,
                 [&](const ImageObject &found) { return answer(resource, found.resource); });
}
