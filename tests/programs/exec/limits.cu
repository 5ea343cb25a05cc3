// `limits NAME [COUNT]` takes the runtime to one of its limits, and checks the result.
#include "expect.h"
#include <cerrno>
#include <fstream>
#include <set>
#include <string>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

// Stands in for a Linux before 6.13, which has no guards that cost no mapping.
extern "C" int madvise(void *address, size_t size, int advice) noexcept
{
    if (advice == 102 && std::getenv("OLD_LINUX")) return errno = EINVAL, -1;
    return int(syscall(SYS_madvise, address, size, advice));
}

long resident_bytes()
{
    long mapped = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * getpagesize();
}

__global__ void count_threads(unsigned *count)
{
    __syncthreads();
    atomicAdd(count, 1);
}

void count_on_device(int blocks, int threads, cudaStream_t stream = nullptr)
{
    Buffer<unsigned> count(1);
    count_threads<<<blocks, threads, 0, stream>>>(count.data);
    EXPECT_OK(cudaStreamSynchronize(stream));
    EXPECT(count.read()[0] == unsigned(blocks * threads));
}

// Sleeps, so that every worker has a block with all its stacks at once.
__device__ unsigned arrived;
__device__ void await_all_blocks()
{
    __sync_fetch_and_add(&arrived, 1);
    for (int tries = 0; tries < 100000 && __sync_fetch_and_add(&arrived, 0) < gridDim.x; ++tries)
        usleep(1000);
}
__global__ void crowd(unsigned *count)
{
    __syncthreads();
    if (threadIdx.x == 0) await_all_blocks();
    __syncthreads();
    atomicAdd(count, __sync_fetch_and_add(&arrived, 0) == gridDim.x);
}

__global__ void note_worker(long *workers, bool sleeps)
{
    if (sleeps) usleep(5000);
    workers[blockIdx.x] += sleeps ? syscall(SYS_gettid) : 0;
}

__global__ void mark_last(size_t *last, size_t index)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= index) *last = i;
}

__global__ void copy_byte(char *data, size_t to, size_t from) { data[to] = data[from]; }

struct LaunchesAtBothEnds {
    LaunchesAtBothEnds() { count_on_device(3, 40); }
    ~LaunchesAtBothEnds() { count_on_device(3, 40), std::puts("destroyed"); }
} launches_at_both_ends;

template <class Work> void repeat_in_flat_memory(long count, Work work)
{
    for (int i = 0; i < 1000; ++i) work();
    const long before = resident_bytes();
    for (long i = 0; i < count; ++i) work();
    EXPECT(resident_bytes() - before < 1 << 20);
}

int main(int, char **arguments)
{
    const std::string name = arguments[1];
    const long count = arguments[2] ? std::atol(arguments[2]) : 0;
    Buffer<size_t> last(1);
    if (name == "crowd") {
        Buffer<unsigned> together(1);
        crowd<<<count, 1024>>>(together.data);
        EXPECT(together.read()[0] == count * 1024);
    } else if (name == "launches") {
        repeat_in_flat_memory(count, [&] { mark_last<<<2, 2>>>(last.data, 3); });
        EXPECT(last.read()[0] == 3);
    } else if (name == "allocations") {
        repeat_in_flat_memory(count, [] {
            void *data = nullptr;
            EXPECT_OK(cudaMalloc(&data, 1000));
            EXPECT_OK(cudaFree(data));
        });
    } else if (name == "threads") {
        mark_last<<<count / 1024, 1024>>>(last.data, count - 1);
        EXPECT(last.read()[0] == size_t(count - 1));
    } else if (name == "bytes") {
        char *data = nullptr, found = 0;
        if (cudaError_t error = cudaMalloc(&data, count))
            return std::puts(cudaGetErrorName(error)), 0;
        EXPECT_OK(cudaMemset(data, 7, 1));
        copy_byte<<<1, 1>>>(data, count - 1, 0);
        EXPECT_OK(cudaMemcpy(&found, data + count - 1, 1, cudaMemcpyDeviceToHost));
        EXPECT(found == 7 && resident_bytes() < 64 << 20);
    } else if (name == "hosts") {
        std::vector<std::thread> hosts(count);
        for (std::thread &host : hosts)
            host = std::thread([] {
                for (int i = 0; i < 50; ++i)
                    count_on_device(9, 96, i % 2 ? cudaStreamPerThread : 0);
            });
        for (std::thread &host : hosts) host.join();
    } else if (name == "quick-then-slow") {
        Buffer<long> workers(64);
        for (int i = 0; i <= 1000; ++i) note_worker<<<64, 1>>>(workers.data, i == 1000);
        const std::vector<long> seen = workers.read();
        EXPECT(std::set<long>(seen.begin(), seen.end()).size() == 2);
    } else if (name == "fork") {
        count_on_device(64, 64);
        const pid_t child = fork();
        count_on_device(64, 128);
        if (child == 0) _exit(5);
        int status = 0;
        EXPECT(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 5);
    } else {
        count_on_device(8, 1024);
    }
}
