// Signatures and launches that are hard to parse. Each kernel stores what it was given.
// clang-format off
#include <expect.h>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <type_traits>

#define LAUNCHED(value, ...) do { Buffer<int> result(1); int *o = result.data; __VA_ARGS__; EXPECT(result.read()[0] == (value)); } while (0)
#define CALL(kernel, arguments) kernel<<<1, 1>>> arguments

struct Pair { int a, b; __device__ int sum() const { return a + b; } };
__device__ int (Pair::*sum_pointer)() const = &Pair::sum;
template <class A, class B> struct Both { A a; B b; };
enum class Mode : int { off, on };
typedef int Row[3];
__device__ int twice(int x) { return 2 * x; }
__device__ int (*twice_pointer)(int) = twice;

__global__ void nothing(void) {}
__global__ void defaults(int *o, Both<int, char> p = Both<int, char>{3, 4}, int n = int{1} < 3) { *o = p.a + p.b + n; }
constexpr int K = 3;
__global__ void comparisons(int *o, int less = K < 2, int more = K > 2) { *o = less + 2 * more; }
__global__ void unnamed(int *o, Pair, const Pair *, unsigned long, int[], int (*)(int), Row *, struct Pair, ::Mode = Mode::on, int (*)[3] = nullptr) { *o = 1; }
__global__ void declarators(int o[], int (*f)(int), int (Pair::*m)() const, int Pair::*field, Pair const p) { *o = f(1) + (p.*m)() + p.*field; }
__global__ void attributes([[maybe_unused]] int x, int y __attribute__((unused)), int *__restrict__ const o, const __grid_constant__ Pair p) { *o = p.b; }
__global__ auto trailing(int *o) -> void { *o = 2; }
[[gnu::cold]] static inline __global__ __launch_bounds__(32) void decorated(int *o) { *o = 3; }
__launch_bounds__(32, 1) __global__ void bounds_first(int *o) { *o = 4; }
extern "C" { __global__ void in_c(int *o) { *o = 5; } }
__noinline__ __device__ int not_inlined() { return 6; }
__attribute__((__noinline__)) __device__ int never_inlined() { return not_inlined(); }
__global__ void calls(int *o) { *o = never_inlined(); }

template <class T> __global__ void special(int *o, T) { *o = 1; }
template <> __global__ void special<float>(int *o, float) { *o = 2; }
template __global__ void special<char>(int *, char);
template <class... T> __global__ void unnamed_pack(int *o, T...) { *o = sizeof...(T); }
template <class... T> __global__ void pointer_pack(int *o, const T *...p) { *o = (0 + ... + *p); }
template <int N, std::enable_if_t<N < 4, int> = 0> __global__ void sized(int *o) { *o = 1; }
template <int N, std::enable_if_t<(N >= 4), int> = 0> __global__ void sized(int *o) { *o = 2; }
template <class T> __global__ typename std::enable_if<std::is_integral<T>{}>::type guarded(T *o) { *o = 7; }
template <class T = Both<int, int>, int N = 1, class = std::enable_if_t<N < 4>> std::enable_if_t<N < 2> __global__ compared(int *o) { *o = N; }
template <bool B> __global__ void flag(int *o) { *o = B; }
template <int N> __global__ void __launch_bounds__(N << 1, 2) number(int *o) { *o = N; }
template <template <class, class> class C, class T> __global__ void nested(int *o, C<T, T> c) { *o = c.a + c.b; }
template <class F> __global__ void apply(int *o, F f) { *o = f(20); }

namespace outer { inline namespace v1 { namespace {
__device__ int scale(int x) { return 3 * x; }
__global__ void scale(int *o, int x) { *o = scale(x); }
} }
__global__ void declared(int *o);
}
__global__ void outer::declared(int *o) { *o = 8; }
namespace a::b { template <class T> __global__ void deep(T *o) { *o = 9; } }
__global__ void sum(int *o) { int sum = 10; *o = sum; }
__global__ void value(int *o, int value) { *o = value; }

class Secret {
    int hidden = 11;
    friend __global__ void reveal(int *o, Secret s);
};
__global__ void reveal(int *o, Secret s) { *o = s.hidden; }

template <class T> __global__ void names(char *name, char *signature)
{
    for (int i = 0; (name[i] = __func__[i]); ++i) {}
    for (int i = 0; (signature[i] = __PRETTY_FUNCTION__[i]); ++i) {}
}

__global__ void unrolled(int *o)
{
#pragma unroll
    for (int i = 0; i < 4; ++i) *o += i;
    _Pragma("unroll 2") for (int i = 0; i < 4; ++i) *o += i;
#pragma nv_diag_suppress 177
}

struct Launcher {
    dim3 gridDim, blockDim;
    void (*kernel)(int *);
    std::map<int, std::array<int, 2>> table{{1, {2, 3}}};
    Launcher(int *o) : gridDim{1}, blockDim(1), kernel{trailing} { this->kernel<<<gridDim, blockDim>>>(o); }
    bool operator<(const Launcher &) const { return false; }
    void operator()(int *o) const try { sum<<<1, 1>>>(o); } catch (...) { }
    auto get() const { return kernel; }
};
template <class T> constexpr int one() { return 1; }
template <class T> void dependent(T *o) { return a::b::template deep<T><<<1, 1>>>(o); }

int main()
{
    nothing<<<1, 1>>>();
    LAUNCHED(8, defaults<<<1, 1>>>(o));
    LAUNCHED(2, comparisons<<<1, 1>>>(o));
    LAUNCHED(1, unnamed<<<1, 1>>>(o, {}, nullptr, 0, nullptr, nullptr, nullptr, {}));
    int (*f)(int), (Pair::*member)() const;
    EXPECT_OK(cudaMemcpyFromSymbol(&member, sum_pointer, sizeof member));
    EXPECT_OK(cudaMemcpyFromSymbol(&f, twice_pointer, sizeof f));
    LAUNCHED(2 + 7 + 4, declarators<<<1, 1>>>(o, f, member, &Pair::b, {3, 4}));
    LAUNCHED(4, attributes<<<1, 1>>>(0, 0, o, {3, 4}));
    LAUNCHED(2, trailing<<<1, 1>>>(o));
    LAUNCHED(3, decorated<<<1, 1>>>(o));
    LAUNCHED(0, bounds_first<<<1, 33>>>(o));
    EXPECT(cudaGetLastError() != cudaSuccess);
    LAUNCHED(4, bounds_first<<<1, 32>>>(o));
    LAUNCHED(5, CALL(in_c, (o)));
    LAUNCHED(6, calls<<<1, 1>>>(o));
    LAUNCHED(1, special<<<1, 1>>>(o, 'c'));
    LAUNCHED(2, special<<<1, 1>>>(o, 1.f));
    LAUNCHED(0, unnamed_pack<<<1, 1>>>(o));
    LAUNCHED(2, unnamed_pack<<<1, 1>>>(o, 1, 2.0));
    Buffer<int> five(1, 5);
    LAUNCHED(10, pointer_pack<<<1, 1>>>(o, five.data, five.data));
    LAUNCHED(1, sized<3><<<1, 1>>>(o));
    LAUNCHED(2, sized<4><<<1, 1>>>(o));
    LAUNCHED(7, guarded<<<1, 1>>>(o));
    LAUNCHED(1, compared<<<1, 1>>>(o));
    constexpr int n = 3;
    LAUNCHED(1, flag<n < 4><<<1, 1>>>(o));
    LAUNCHED(1, flag<(n > 2)><<<1, 1>>>(o));
    LAUNCHED(12, number<n << 2><<<1, 1>>>(o));
    LAUNCHED(3, nested<<<one<Both<int, Both<int, int>>>(), n < 4 ? 1 : 2>>>(o, Both<int, int>{1, 2}));
    LAUNCHED(1, flag<true><<<1, sizeof(char) * std::is_same_v<Both<int, int>, Both<int, int>>>>>(o));
    LAUNCHED(23, apply<<<1, 1>>>(o, [=] __device__(int x) { return x + n; }));
    LAUNCHED(15, outer::scale<<<1, 1>>>(o, 5));
    LAUNCHED(8, if (o) ::outer::declared<<<1, 1>>>(o));
    LAUNCHED(9, dependent(o));
    LAUNCHED(10, switch (n) { default: sum<<<{1, 1, 1}, {1}>>>(o); });
    LAUNCHED(10, (void)sum<<<1, 1>>>(o));
    LAUNCHED(10, n ? sum<<<1, 1>>>(o) : trailing<<<1, 1>>>(o));
    LAUNCHED(10, if (o) (n ? sum : trailing)<<<1, 1>>>(o));
    LAUNCHED(12, value<<<1, 1>>>(o, 12));
    LAUNCHED(11, reveal<<<1, 1>>>(o, Secret()));
    LAUNCHED(12, unrolled<<<1, 1>>>(o));
    LAUNCHED(2, Launcher{o});
    auto launcher = std::make_unique<Launcher>(five.data);
    LAUNCHED(10, (*launcher)(o));
    LAUNCHED(2, launcher->get()<<<1, 1>>>(o));
    LAUNCHED(2, (*launcher->kernel)<<<1, 1>>>(o));
    LAUNCHED(1, value<<<1, 1>>>(o, (sum<<<1, 1>>>(five.data), 1)));
    EXPECT(five.read()[0] == 10);

    Buffer<char> name(200), signature(200);
    names<short><<<1, 1>>>(name.data, signature.data);
    EXPECT(std::strcmp(name.read().data(), "names") == 0);
    EXPECT(std::strncmp(signature.read().data(), "void names(char", 15) == 0);
    EXPECT(!std::strstr(signature.read().data(), "__cuda"));
    EXPECT(std::strcmp(R"(
# 1 "no marker"
#pragma unroll
)", "\n# 1 \"no marker\"\n#pragma unroll\n") == 0);
    EXPECT_OK(cudaDeviceSynchronize());
}
