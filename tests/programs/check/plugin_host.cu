// Usage: plugin_host SCENE LIBRARY...   Loads each library, runs its scene and closes it.
#include "expect.h"
#include <cstdio>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

int main(int count, char **arguments)
{
    int *data, *latch;
    cudaMalloc(&data, sizeof *data);
    cudaMallocHost(&latch, sizeof *latch);
    for (int i = 2; i < count; ++i) {
        void *library = dlopen(arguments[i], RTLD_NOW);
        EXPECT(library);
        __atomic_store_n(latch, 0, __ATOMIC_SEQ_CST);
        using Run = void (*)(const char *, int *, int *);
        reinterpret_cast<Run>(dlsym(library, "run"))(arguments[1], data, latch);
        std::thread opener([&] {
            usleep(50'000);
            __atomic_store_n(latch, 1, __ATOMIC_SEQ_CST);
        });
        dlclose(library);
        if (!dlopen(arguments[i], RTLD_NOW | RTLD_NOLOAD)) std::puts("unloaded");
        opener.join();
    }
    cudaFreeHost(latch);
    return cudaFree(data);
}
