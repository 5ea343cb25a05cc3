// Texture references, as kernels see them.
#pragma once
#include <cuda4cpu/textures/references.h>

namespace cuda4cpu::api {

// A program may change them after it has bound the reference.
inline cudaTextureDesc settings_of(const textureReference &r)
{
    return {{r.addressMode[0], r.addressMode[1], r.addressMode[2]},
            r.filterMode,
            r.cuda4cpu_read_mode,
            r.sRGB,
            {},
            r.normalized,
            r.maxAnisotropy,
            r.mipmapFilterMode,
            r.mipmapLevelBias,
            r.minMipmapLevelClamp,
            r.maxMipmapLevelClamp,
            r.disableTrilinearOptimization,
            false};
}

} // namespace cuda4cpu::api
