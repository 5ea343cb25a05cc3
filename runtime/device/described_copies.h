// Copies that say of each side what kind of memory it is, as those of the driver API and HIP do.
#pragma once
#include "device/call.h"
#include "device/copies.h"
#include <cuda.h>
#include <hip/detail/types.h>

namespace cuda4cpu::api {

// One side of a copy, and the kind of memory that the program says it is.
struct End {
    Side side;
    CUmemorytype type;
};

inline cudaError_t copy_between(const End &to, const End &from, cudaExtent extent, Order order)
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
inline End end_of(CUmemorytype type, const void *host, const void *device, cudaArray_const_t array,
                  size_t pitch, cudaPos position)
{
    if (type == CU_MEMORYTYPE_ARRAY) return {{nullptr, 0, 0, position, array}, type};
    return {{type == CU_MEMORYTYPE_HOST ? host : device, pitch, 0, position}, type};
}

inline CUmemorytype type_of(CUmemorytype type) { return type; }

inline CUmemorytype type_of(hipMemoryType type)
{
    if (type == hipMemoryTypeArray) return CU_MEMORYTYPE_ARRAY;
    if (type == hipMemoryTypeUnified) return CU_MEMORYTYPE_UNIFIED;
    return CUmemorytype(type <= hipMemoryTypeDevice ? type : 0);
}

template <class Description> cudaError_t copy_described(const Description *p, Order order)
{
    TRY(valid_if(p));
    End to =
        end_of(type_of(p->dstMemoryType), p->dstHost, reinterpret_cast<const void *>(p->dstDevice),
               reinterpret_cast<cudaArray_const_t>(p->dstArray), p->dstPitch,
               {p->dstXInBytes, p->dstY, 0});
    End from =
        end_of(type_of(p->srcMemoryType), p->srcHost, reinterpret_cast<const void *>(p->srcDevice),
               reinterpret_cast<cudaArray_const_t>(p->srcArray), p->srcPitch,
               {p->srcXInBytes, p->srcY, 0});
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

} // namespace cuda4cpu::api
