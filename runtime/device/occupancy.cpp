#include "device/occupancy.h"
#include "device/handles.h"
#include "device/properties.h"
#include <algorithm>

namespace cuda4cpu::api {

size_t shared_unit() { return device_properties().major >= 8 ? 128 : 256; }

int resident_blocks(const cudaFuncAttributes &kernel, int block_size, size_t dynamic_shared)
{
    const cudaDeviceProp &device = device_properties();
    if (block_size > kernel.maxThreadsPerBlock ||
        dynamic_shared > size_t(kernel.maxDynamicSharedSizeBytes))
        return 0;
    int threads = int(round_up(block_size, device.warpSize));
    int blocks =
        std::min(device.maxBlocksPerMultiProcessor, device.maxThreadsPerMultiProcessor / threads);
    size_t shared = round_up(
        kernel.sharedSizeBytes + dynamic_shared + device.reservedSharedMemPerBlock, shared_unit());
    return shared ? std::min(blocks, int(device.sharedMemPerMultiprocessor / shared)) : blocks;
}

} // namespace cuda4cpu::api
