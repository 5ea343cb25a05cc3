#include "device/properties.h"
#include "debug/records.h"
#include "device/call.h"
#include "device/handles.h"
#include "exec/warp_results.h"
#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <hip/detail/types.h>

namespace cuda4cpu::api {
namespace {

constexpr int KiB = 1024, MiB = 1024 * KiB;
constexpr int default_architecture = 800;

// The limits that differ between compute capabilities. A row holds until the next one.
struct Capability {
    int architecture;
    int resident_threads, resident_blocks; // per multiprocessor
    int shared_kib;                        // per multiprocessor
    int block_shared_kib;                  // for a kernel that opts in
};

// clang-format off
constexpr Capability capabilities[] = {
    {   0, 2048, 16,  48,  48},
    { 500, 2048, 32,  64,  48},
    { 520, 2048, 32,  96,  48},
    { 530, 2048, 32,  64,  48},
    { 610, 2048, 32,  96,  48},
    { 620, 2048, 32,  64,  48},
    { 700, 2048, 32,  96,  96},
    { 750, 1024, 16,  64,  64},
    { 800, 2048, 32, 164, 163},
    { 860, 1536, 16, 100,  99},
    { 870, 1536, 16, 164, 163},
    { 880, 1536, 16, 100,  99},
    { 890, 1536, 24, 100,  99},
    { 900, 2048, 32, 228, 227},
    {1010, 1536, 24, 228, 227},
    {1030, 2048, 32, 228, 227},
    {1100, 1536, 24, 228, 227},
    {1200, 1536, 24, 100,  99},
};
// clang-format on

int declared_architecture = 0;
char first_device_source[PATH_MAX]; // a copy, since its library may be unloaded

struct Description {
    cudaDeviceProp properties = {};
    // What is not set here is 0: a feature that the device lacks.
    int attributes[cudaDevAttrMax] = {};

    Description();
    void set_texture_limits();

    template <class Field> void set(cudaDeviceAttr attribute, Field &field, int value)
    {
        field = attributes[attribute] = value;
    }

    // The attributes of an array's elements are numbered in a row.
    template <size_t N> void set(cudaDeviceAttr first, int (&field)[N], const int (&values)[N])
    {
        std::copy_n(values, N, field);
        std::copy_n(values, N, attributes + first);
    }
};

Description::Description()
{
    const int architecture = declared_architecture ? declared_architecture : default_architecture;
    const Capability &limits =
        *std::find_if(std::rbegin(capabilities), std::rend(capabilities),
                      [&](const Capability &row) { return row.architecture <= architecture; });
    const bool since_ampere = architecture >= 800;
    cudaDeviceProp &p = properties;

    std::strcpy(p.name, "cuda4cpu"); // NOLINT(clang-analyzer-security.insecureAPI.strcpy)
    std::copy_n("cuda4cpu-device0", sizeof p.uuid.bytes, p.uuid.bytes);
    p.totalGlobalMem = size_t(8) << 30;

    set(cudaDevAttrComputeCapabilityMajor, p.major, architecture / 100);
    set(cudaDevAttrComputeCapabilityMinor, p.minor, architecture / 10 % 10);
    // Programs size their grids from this, so it is small, and the same on every machine.
    set(cudaDevAttrMultiProcessorCount, p.multiProcessorCount, 4);
    set(cudaDevAttrCooperativeLaunch, p.cooperativeLaunch, 1);
    set(cudaDevAttrClockRate, p.clockRate, 1000000); // in kHz: clock() counts nanoseconds
    set(cudaDevAttrMemoryClockRate, p.memoryClockRate, 1600000);
    set(cudaDevAttrGlobalMemoryBusWidth, p.memoryBusWidth, 128);
    set(cudaDevAttrSingleToDoublePrecisionPerfRatio, p.singleToDoublePrecisionPerfRatio, 2);
    set(cudaDevAttrPciBusId, p.pciBusID, 1);
    set(cudaDevAttrHostNumaId, p.hostNumaId, -1);
    set(cudaDevAttrNumaId, p.deviceNumaId, -1);

    set(cudaDevAttrWarpSize, p.warpSize, int(lanes_per_warp));
    set(cudaDevAttrMaxThreadsPerBlock, p.maxThreadsPerBlock, 1024);
    set(cudaDevAttrMaxBlockDimX, p.maxThreadsDim, {1024, 1024, 64});
    set(cudaDevAttrMaxGridDimX, p.maxGridSize, {INT_MAX, 65535, 65535});
    set(cudaDevAttrMaxThreadsPerMultiProcessor, p.maxThreadsPerMultiProcessor,
        limits.resident_threads);
    set(cudaDevAttrMaxBlocksPerMultiprocessor, p.maxBlocksPerMultiProcessor,
        limits.resident_blocks);
    set(cudaDevAttrMaxRegistersPerBlock, p.regsPerBlock, 65536);
    set(cudaDevAttrMaxRegistersPerMultiprocessor, p.regsPerMultiprocessor, 65536);

    set(cudaDevAttrMaxSharedMemoryPerBlock, p.sharedMemPerBlock, 48 * KiB);
    set(cudaDevAttrMaxSharedMemoryPerBlockOptin, p.sharedMemPerBlockOptin,
        limits.block_shared_kib * KiB);
    set(cudaDevAttrMaxSharedMemoryPerMultiprocessor, p.sharedMemPerMultiprocessor,
        limits.shared_kib * KiB);
    set(cudaDevAttrReservedSharedMemoryPerBlock, p.reservedSharedMemPerBlock,
        since_ampere ? KiB : 0);
    set(cudaDevAttrTotalConstantMemory, p.totalConstMem, 64 * KiB);
    set(cudaDevAttrL2CacheSize, p.l2CacheSize, 4 * MiB);
    set(cudaDevAttrMaxPersistingL2CacheSize, p.persistingL2CacheMaxSize,
        since_ampere ? 3 * MiB : 0);
    set(cudaDevAttrMaxAccessPolicyWindowSize, p.accessPolicyMaxWindowSize,
        since_ampere ? 128 * MiB : 0);
    set(cudaDevAttrMaxPitch, p.memPitch, INT_MAX);
    set(cudaDevAttrTextureAlignment, p.textureAlignment, 256);
    set(cudaDevAttrTexturePitchAlignment, p.texturePitchAlignment, 32);
    set(cudaDevAttrSurfaceAlignment, p.surfaceAlignment, 256);
    set_texture_limits();

    set(cudaDevAttrAsyncEngineCount, p.asyncEngineCount, 2);
    set(cudaDevAttrGpuOverlap, p.deviceOverlap, 1);
    set(cudaDevAttrConcurrentKernels, p.concurrentKernels, 1);
    set(cudaDevAttrStreamPrioritiesSupported, p.streamPrioritiesSupported, 1);
    set(cudaDevAttrComputePreemptionSupported, p.computePreemptionSupported, 1);
    set(cudaDevAttrGlobalL1CacheSupported, p.globalL1CacheSupported, 1);
    set(cudaDevAttrLocalL1CacheSupported, p.localL1CacheSupported, 1);
    set(cudaDevAttrUnifiedAddressing, p.unifiedAddressing, 1);
    set(cudaDevAttrCanMapHostMemory, p.canMapHostMemory, 1);
    set(cudaDevAttrHostRegisterSupported, p.hostRegisterSupported, 1);
    set(cudaDevAttrHostRegisterReadOnlySupported, p.hostRegisterReadOnlySupported, 1);
    set(cudaDevAttrCanUseHostPointerForRegisteredMem, p.canUseHostPointerForRegisteredMem, 1);
    set(cudaDevAttrHostNativeAtomicSupported, p.hostNativeAtomicSupported, 1);
    set(cudaDevAttrManagedMemory, p.managedMemory, 1);
    set(cudaDevAttrConcurrentManagedAccess, p.concurrentManagedAccess, 1);
    set(cudaDevAttrMemoryPoolsSupported, p.memoryPoolsSupported, 1);
    attributes[CUDA4CPU_VIRTUAL_MEMORY_ATTRIBUTE] = 1;
    attributes[cudaDevAttrHostMemoryPoolsSupported] = 1;
    attributes[cudaDevAttrHostNumaMemoryPoolsSupported] = 1;
    attributes[cudaDevAttrMemSyncDomainCount] = architecture >= 900 ? 4 : 1;
}

void Description::set_texture_limits()
{
    cudaDeviceProp &p = properties;
    set(cudaDevAttrMaxTexture1DWidth, p.maxTexture1D, 131072);
    set(cudaDevAttrMaxTexture1DMipmappedWidth, p.maxTexture1DMipmap, 32768);
    set(cudaDevAttrMaxTexture1DLinearWidth, p.maxTexture1DLinear, 1 << 28);
    set(cudaDevAttrMaxTexture2DWidth, p.maxTexture2D, {131072, 65536});
    set(cudaDevAttrMaxTexture2DMipmappedWidth, p.maxTexture2DMipmap, {32768, 32768});
    set(cudaDevAttrMaxTexture2DLinearWidth, p.maxTexture2DLinear, {131072, 65000, 2097120});
    set(cudaDevAttrMaxTexture2DGatherWidth, p.maxTexture2DGather, {32768, 32768});
    set(cudaDevAttrMaxTexture3DWidth, p.maxTexture3D, {16384, 16384, 16384});
    set(cudaDevAttrMaxTexture3DWidthAlt, p.maxTexture3DAlt, {8192, 8192, 32768});
    set(cudaDevAttrMaxTexture1DLayeredWidth, p.maxTexture1DLayered, {32768, 2048});
    set(cudaDevAttrMaxTexture2DLayeredWidth, p.maxTexture2DLayered, {32768, 32768, 2048});
    set(cudaDevAttrMaxTextureCubemapWidth, p.maxTextureCubemap, 32768);
    set(cudaDevAttrMaxTextureCubemapLayeredWidth, p.maxTextureCubemapLayered, {32768, 2046});
    set(cudaDevAttrMaxSurface1DWidth, p.maxSurface1D, 32768);
    set(cudaDevAttrMaxSurface2DWidth, p.maxSurface2D, {131072, 65536});
    set(cudaDevAttrMaxSurface3DWidth, p.maxSurface3D, {16384, 16384, 16384});
    set(cudaDevAttrMaxSurface1DLayeredWidth, p.maxSurface1DLayered, {32768, 2048});
    set(cudaDevAttrMaxSurface2DLayeredWidth, p.maxSurface2DLayered, {32768, 32768, 2048});
    set(cudaDevAttrMaxSurfaceCubemapWidth, p.maxSurfaceCubemap, 32768);
    set(cudaDevAttrMaxSurfaceCubemapLayeredWidth, p.maxSurfaceCubemapLayered, {32768, 2046});
}

} // namespace

const cudaDeviceProp &device_properties() { return the<Description>().properties; }

cudaError_t get_device_attribute(int *value, cudaDeviceAttr attribute, int device)
{
    TRY(check_device(device));
    TRY(valid_if(attribute > 0 && attribute < cudaDevAttrMax));
    return answer(value, the<Description>().attributes[attribute]);
}

cudaError_t get_device(int *device, int ordinal)
{
    TRY(check_device(ordinal));
    return answer(device, ordinal);
}

cudaError_t get_device_name(char *name, int size, int device)
{
    TRY(check_device(device));
    TRY(valid_if(name && size > 0));
    std::snprintf(name, size, "%s", device_properties().name);
    return cudaSuccess;
}

cudaError_t get_device_uuid(cudaUUID_t *uuid, int device)
{
    TRY(check_device(device));
    return answer(uuid, device_properties().uuid);
}

cudaError_t get_total_memory(size_t *bytes, int device)
{
    TRY(check_device(device));
    return answer(bytes, device_properties().totalGlobalMem);
}

cudaError_t get_compute_capability(int *major, int *minor, int device)
{
    TRY(check_device(device));
    TRY(answer(major, device_properties().major));
    return answer(minor, device_properties().minor);
}

} // namespace cuda4cpu::api

using namespace cuda4cpu::api;

void cuda4cpu_declare_architecture(int architecture)
{
    std::lock_guard lock(state_mutex);
    if (architecture <= declared_architecture) return;
    declared_architecture = architecture;
    the<Description>() = {};
}

extern "C" CUDA4CPU_EXPORT void cuda4cpu_require_warp_size(unsigned lanes, const char *source)
{
    std::lock_guard lock(state_mutex);
    if (!first_device_source[0]) {
        std::snprintf(first_device_source, sizeof first_device_source, "%s", source);
        cuda4cpu::lanes_per_warp.exponent = __builtin_ctz(lanes);
        cuda4cpu_debug.warp_size = lanes;
        the<Description>() = {};
    } else if (lanes != cuda4cpu_debug.warp_size) {
        cuda4cpu::fatal(std::string(source) + " has a warp size of " + std::to_string(lanes) +
                        ", and " + first_device_source + " of " +
                        std::to_string(cuda4cpu_debug.warp_size) +
                        "; compile every device source with the same --warp-size");
    }
}
