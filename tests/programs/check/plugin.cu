// A library for plugin_host.cu. Its kernel is named by -DKERNEL.
#include <cstring>

static __global__ void KERNEL(int *data, volatile int *latch)
{
    if (latch)
        while (!*latch) {
        }
    *data = threadIdx.x;
}

extern "C" void run(const char *scene, int *data, int *latch)
{
    void *lost;
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    if (std::strcmp(scene, "race") == 0) KERNEL<<<1, 32>>>(data, nullptr);
    if (std::strcmp(scene, "leak") == 0) cudaMalloc(&lost, 64);
    if (std::strcmp(scene, "pending") == 0) KERNEL<<<1, 1, 0, stream>>>(data, nullptr);
    if (std::strcmp(scene, "running") == 0) KERNEL<<<1, 1>>>(data, latch);
}
