// A thread that waits lets the others run, however it is written.
// clang-format off
#include <expect.h>

template <class A, class B> struct Pair { A first; B second; };
template <class T> struct Cell { T *place; __device__ int wait() const { int seen = 0; while (!seen) seen = *place; return seen; } };
__device__ int recursively(volatile int *flag) { return *flag ? *flag : recursively(flag); }
struct Until { volatile int *flag; __device__ bool operator!=(int) const { return !*flag; } __device__ void operator++() {} __device__ int operator*() const { return 0; }
               __device__ Until begin() const { return *this; } __device__ int end() const { return 0; } };

__device__ int wait(int way, int *flag)
{
    struct Local { int *flag, seen; __device__ int wait() { while (!seen) seen = atomicAdd(flag, 0); return seen; } };
    int turns = 0;
    switch (way) {
    case 0: return [&]() -> Pair<int, int> { int seen; do seen = atomicOr(flag, 0), turns = 1; while (!seen); return {seen, turns}; }().first;
    case 1: return Local{flag, 0}.wait();
    case 2: return Cell<volatile int>{flag}.wait();
    case 3: return Cell<int>{flag}.wait();
    case 4: return recursively(flag);
    case 5: for (int zero : Until{flag}) turns += zero; return *flag;
    default: again: ++turns; if (!*flag) goto again; return *flag;
    }
}

__global__ void meet(int way, int *flag, int *out)
{
    if (threadIdx.x == 63 && blockIdx.x == gridDim.x - 1) atomicExch(flag, 7);
    if (threadIdx.x == 0 && blockIdx.x == 0) *out = wait(way, flag);
}

// Warp-synchronous, with stores in the middle of their statements.
__global__ void in_step(int *out)
{
    __shared__ volatile int s[48];
    const int t = threadIdx.x;
    s[t] = 1, s[32 + t / 2] = 0;
    s[t] += s[t + 16], s[t] += s[t + 8], s[t] += s[t + 4], s[t] += s[t + 2], s[t] += s[t + 1];
    const int next = (s[t] = s[(t + 1) % 32]), same = next;
    if (t == 31) *out = same;
}

int main()
{
    Buffer<int> sum(1);
    in_step<<<1, 32>>>(sum.data);
    EXPECT(sum.read()[0] == 32);
    for (int way = 0; way < 7; ++way) {
        Buffer<int> flag(1), out(1);
        meet<<<1 + (way < 3), 64>>>(way, flag.data, out.data);
        EXPECT(out.read()[0] == 7);
    }
}
