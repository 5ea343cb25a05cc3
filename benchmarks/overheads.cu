// Times the scheduler alone: a barrier, a launch, and workers that have nothing to do.
#include "../runtime/fiber/switch.h"
#include "workloads.h"
#include <ctime>
#include <thread>

constexpr int rounds = 500;

// Passes a count round the block, with two barrier sites.
__global__ void relay(int *out, int laps)
{
    __shared__ int count;
    if (threadIdx.x == 0) count = 0;
    for (int lap = 0; lap < laps; ++lap) {
        __syncthreads();
        if (threadIdx.x == (lap & (blockDim.x - 1))) ++count;
        __syncthreads();
    }
    if (threadIdx.x == 0) *out = count;
}

// The floor under a barrier: two fibers that do nothing but switch.
double seconds_per_switch()
{
    constexpr int switches = 100000;
    static void *host, *fiber;
    alignas(16) static char stack[4096];
    auto bounce = [](void *) {
        for (;;) cuda4cpu_switch(&fiber, host, 0);
    };
    fiber = cuda4cpu_prepare(std::end(stack), bounce, nullptr, nullptr);
    auto run = [] {
        for (int i = 0; i < switches / 2; ++i) cuda4cpu_switch(&host, fiber, 0);
    };
    return best_seconds(rounds, run) / switches;
}

void time_barrier(int threads)
{
    const int laps = 100000 / threads;
    int *out;
    cudaMallocManaged(&out, sizeof *out);
    const double taken = best_seconds(rounds, [&] {
        relay<<<1, threads>>>(out, laps);
        cudaDeviceSynchronize();
    });
    if (*out != laps) std::exit(1);
    const double each = taken / (2.0 * laps * threads), bare = seconds_per_switch();
    std::printf("| Barrier with two sites, %d threads | %.1f ns per thread, %.1fx a bare switch's "
                "%.1f |\n",
                threads, each * 1e9, each / bare, bare * 1e9);
}

__global__ void empty() {}

// The other kernels of a program that polls must not pay for it.
__global__ void await(volatile int *flag)
{
    while (!*flag) {
    }
}

void time_launch(int blocks, int threads)
{
    const int launches = 500;
    const double taken = best_seconds(rounds, [&] {
        for (int i = 0; i < launches; ++i) empty<<<blocks, threads>>>();
        if (cudaDeviceSynchronize()) std::exit(1);
    });
    std::printf("| Empty launch, %d x %d threads | %.2f us |\n", blocks, threads,
                taken / launches * 1e6);
}

int main()
{
    for (int threads : {256, 1024}) time_barrier(threads);
    time_launch(1, 1);
    time_launch(4, 256);
    empty<<<1 << 16, 256>>>();
    const std::clock_t start = std::clock();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    std::printf("| Processor time of one idle second | %.2f ms |\n",
                1e3 * double(std::clock() - start) / CLOCKS_PER_SEC);
}
