// What nvcc accepts in device code, and the host compiler would not.
// clang-format off
#include <expect.h>

template <class T> struct Layout { static constexpr int size = sizeof(T); };
template <class T> struct Block { using Layout = Layout<T>; static constexpr int size = Layout::size; };
struct Tile { template <int N> __device__ int scaled(int x) const { return N * x; } };
template <class T> __device__ int triple(T tile, int x) { return tile.scaled<3>(x); }
__constant__ int masks[] = {0x0000ffff, 0xffff0000};
__device__ __forceinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__device__ int (wrapped) = 7;
constexpr int threads = 64;

__global__ void __launch_bounds__(2 * threads) k(int *v, int threads)
{
    const unsigned all[] = {-1, -1};
    v[1] = masks[v[0]] & all[v[0]];
    v[2] = (unsigned)(v + 1) & 15;
    v[3] = triple(Tile(), Block<double>::size);
    v[4] = fibonacci(10 * wrapped + threads);
}

int main()
{
    Buffer<int> v(5);
    const int one = 1;
    cudaMemcpy(v.data, &one, sizeof one, cudaMemcpyHostToDevice);
    EXPECT(cudaMemcpyToSymbol(wrapped, &one, sizeof one) == cudaSuccess);
    k<<<1, 1>>>(v.data, 0);
    EXPECT(v.read() == std::vector<int>{1, -65536, 4, 24, 55});
    cudaFuncAttributes attributes;
    EXPECT(cudaFuncGetAttributes(&attributes, k) == cudaSuccess && attributes.maxThreadsPerBlock == 128);
}
