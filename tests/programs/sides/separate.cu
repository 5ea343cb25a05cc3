// Each side is a compilation of its own. Valid CUDA, which needs no option.
// clang-format off
#include <cfenv>
#include <expect.h>

__host__ __device__ constexpr int lanes()
{
#ifdef __CUDA_ARCH__
    return 32;
#else
    return 1;
#endif
}
__host__ __device__ int next_id() { static int last = 0; return ++last; }

static int host_allocations;
#ifndef __CUDA_ARCH__
void *operator new(size_t size) { return ++host_allocations, std::malloc(size); }
void operator delete(void *memory) noexcept { std::free(memory); }
void operator delete(void *memory, size_t) noexcept { std::free(memory); }
#endif

namespace arena {
__device__ int slots[8];
__device__ void *malloc(size_t) { return &slots[3]; }
}

struct Tally { int sum; __device__ Tally() : sum(0) { arena::slots[0] += 1; } };

constexpr int start = 41;
static __device__ int counter(start * sizeof(char));
__constant__ const int steps[4] = {1, 2, 3, 4};
template <class T> __device__ T table[3];
__device__ int *into_slots = &arena::slots[5];

__global__ void inspect(int *out)
{
    char scratch[lanes()];
    __shared__ Tally tally;
    using arena::malloc;
    int *one = new int(tally.sum = 1);
    out[0] = sizeof scratch, out[1] = next_id(), out[2] = malloc(4) == &arena::slots[3];
    out[3] = arena::slots[0], out[4] = counter, out[5] = steps[threadIdx.x + 3];
    out[6] = table<short>[2] + *one, out[7] = into_slots - arena::slots;
    out[8] = printf("%.0s%.0d", "", 0);
    delete one;
}

__device__ __noinline__ float stage(float x)
{
    __shared__ float tile[1000];
    tile[threadIdx.x] = x;
    __syncthreads();
    return tile[blockIdx.x];
}
__global__ void staged(float *v) { __shared__ float own[24]; own[threadIdx.x] = stage(v[0]); __syncthreads(); v[0] = 1 / own[blockIdx.x]; v[1] += 0x1p-30f; }

template <class T, int, class = void> __global__ void restricted(const T *__restrict__ in, T *__restrict__ const out) { *out = *in + 1; }
template <class F> __global__ void apply(int *out, F f) { *out = f(); }

template <class... Ts> __global__ void summed(int *out, const Ts... parts) { *out = (parts + ...); }
template <class F> __global__ void call(F f) { f(); }
template <class T> void fill(T *out, T value) { call<<<1, 1>>>([=] __device__ { *out = value; }); }

template <class T> void after_host_only_lambda(T *out)
{
#ifndef __CUDA_ARCH__
    [] { return 0; }();
#endif
    auto first = [] __device__ { return 1; };
    auto second = [] __device__ { return 2; };
    apply<<<1, 1>>>(out, first);
    apply<<<1, 1>>>(out + 1, second);
}

static int calls;
static void ordinary() { ++calls; }

int main()
{
    Buffer<int> out(9);
    const int given[4] = {5, 6, 7, 8}, seven = 7;
    const short shorts[4] = {1, 2, 3, 4};
    EXPECT_OK(cudaMemcpyToSymbol(steps, given, sizeof given));
    EXPECT_OK(cudaMemcpyToSymbol(counter, &seven, sizeof seven));
    EXPECT_OK(cudaMemcpyToSymbol(table<short>, shorts, 6));
    EXPECT(cudaMemcpyToSymbol(table<short>, shorts, 8) == cudaErrorInvalidValue);
    EXPECT(cudaMemcpyToSymbol(calls, given, 4) == cudaErrorInvalidSymbol);
    EXPECT(next_id() == 1 && lanes() == 1);
    inspect<<<1, 1>>>(out.data);
    EXPECT(out.read() == std::vector<int>{32, 1, 1, 0, 7, 8, 4, 5, 2});
    const int before = host_allocations;
    inspect<<<1, 1>>>(out.data);
    EXPECT(cudaDeviceSynchronize() == cudaSuccess && host_allocations == before);

    cudaFuncAttributes attributes;
    EXPECT(cudaFuncGetAttributes(&attributes, (const void *)ordinary) != cudaSuccess && calls == 0);
    EXPECT_OK(cudaFuncGetAttributes(&attributes, staged));
    EXPECT(attributes.sharedSizeBytes == 4096);
    cudaGetLastError();
    staged<<<1, 1, 45 * 1024>>>(nullptr);
    EXPECT(cudaGetLastError() == cudaErrorInvalidValue);

    Buffer<float> v(2);
    const float reals[] = {0, 1};
    cudaMemcpy(v.data, reals, sizeof reals, cudaMemcpyHostToDevice);
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_DIVBYZERO);
    staged<<<1, 1>>>(v.data);
    EXPECT(std::fegetround() == FE_UPWARD && !std::fetestexcept(FE_DIVBYZERO));
    EXPECT(v.read() == std::vector<float>{INFINITY, 1});

    // The host's side alone has a use for the first, so clang numbers the others differently.
    const int first = [] { return 1; }();
    auto second = [] __device__ { return 2; };
    auto third = [] __device__ { return 3; };
    apply<<<1, 1>>>(out.data + 2, third);
    apply<<<1, 1>>>(out.data + 1, second);
    restricted<int, 0><<<1, 1>>>(out.data + 2, out.data + 3);
    EXPECT(out.read()[1] == first + 1 && out.read()[2] == 3 && out.read()[3] == 4);

    after_host_only_lambda(out.data);
    summed<<<1, 1>>>(out.data + 2, 2, 'a', 1.0);
    fill(out.data + 3, 9);
    EXPECT(out.read()[0] == 1 && out.read()[1] == 2 && out.read()[2] == 100 && out.read()[3] == 9);
}
