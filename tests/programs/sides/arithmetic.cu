// Shifts, divisions and conversions give a GPU's results, however they are written.
// clang-format off
#include <climits>
#include <cstdint>
#include <expect.h>

struct Given { int wide = 32, zero = 0, minus_one = -1, least = INT_MIN; float huge = 3e10f, nan = NAN, tiny = 1e-20f; };
#define CHECK(...) if (!(__VA_ARGS__)) *failed = __LINE__

struct Vector { int x; __device__ Vector operator/(int by) const { return {x - by}; } };
template <class T> __device__ T quotient(T a, int b) { return a / b; }
template <class T> __device__ T converted(float x) { return T(x); }
__host__ __device__ constexpr unsigned mask(int bits) { return (1u << bits) - 1; }
static_assert(mask(3) == 7);
#define TIMES_8(x) (x) + (x) + (x) + (x) + (x) + (x) + (x) + (x)
enum { one = 1 };
using Word = unsigned;
__device__ Word returned(float x) { return x; }
__device__ static inline unsigned char level(float x) { if (x > 1) return 255; return (x * 255); }
template <int by> __device__ int scaled(float x) { return by * x; }
template <class T, class U> __device__ T added(T sum, U more) { return sum += more; }

__global__ void edges(Given g, int *failed)
{
    CHECK(mask(g.wide) == UINT_MAX);
    CHECK(UINT_MAX >> g.wide == 0 && g.least >> g.wide == -1 && one << g.minus_one == 0);
    CHECK(1ull << g.wide == 0x100000000 && 1ull << 2 * g.wide == 0);
    CHECK(TIMES_8(TIMES_8(TIMES_8(1u << g.wide))) == 0);
    unsigned cells[] = {5, 5}, *cell = cells;
    *cell++ <<= g.wide;
    CHECK(cells[0] == 0 && cells[1] == 5 && (*cell >>= g.wide + 1) == 0);

    cells[0] = 7 / g.zero + 7u % g.zero, cells[1] /= g.zero; // some value
    CHECK(g.least / g.minus_one == INT_MIN && g.least % g.minus_one == 0);
    CHECK(3 * 7 / g.minus_one * 2 == -42 && -7 % (g.wide - 28) == -3);
    CHECK(quotient(9, g.minus_one) == -9 && quotient(1.0, g.wide) == 0.03125 && quotient(Vector{1}, 3).x == -2);

    CHECK((int)g.huge == INT_MAX);
    CHECK(int(-g.huge) == INT_MIN && static_cast<Word>(g.huge * 2) == UINT_MAX);
    CHECK((int)(unsigned)-g.huge == 0 && (unsigned char)(g.minus_one * 1.f) == 0 && (int)g.nan == 0);
    CHECK((uint64_t)fabsf(g.huge * g.huge) + 1 == 0 && std::int64_t(g.huge * g.huge) == INT64_MAX);
    CHECK(converted<int>(g.huge) == INT_MAX && converted<double>(g.huge) == g.huge);
    CHECK(lrintf(g.huge * g.huge) == LONG_MAX && std::llround(1.0 * g.huge * g.huge) == LLONG_MAX);
    CHECK(llrint(g.zero + 2.5) == 2 && lroundf(g.zero - 2.5f) == -3);
    int initialized = g.huge, second = floorf(g.nan);
    cells[one] = -g.huge * 2;
    *cells = (g.huge + 1);
    CHECK(initialized == INT_MAX && second == 0 && cells[1] == 0 && cells[0] == UINT_MAX);
    CHECK(returned(-g.huge) == 0 && level(g.minus_one) == 0 && level(0.5f) == 127 && scaled<2>(g.huge) == INT_MAX);
    cells[0] -= g.huge;
    initialized *= 2.f, second += g.huge, cells[1] = 1, cells[1] /= g.tiny;
    CHECK(cells[0] == 0 && initialized == INT_MAX && second == INT_MAX && cells[1] == UINT_MAX);
    CHECK(added(1, g.huge) == INT_MAX && added(1, 2) == 3 && added(0.5, 1) == 1.5 && *added(&cells[0], 1) == UINT_MAX);

    const float plus = g.zero, minus = -plus;
    CHECK(signbit(fminf(plus, minus)) && signbit(fminf(minus, plus)) && !signbit(fmax(double(minus), 0.0)));
    // No option of the host's changes these.
    CHECK(isnan(plus / plus) && (1 + g.huge) - g.huge == 0 && __float_as_uint(g.tiny * g.tiny) != 0);
}

__device__ unsigned same(unsigned x) { return x; }
__device__ unsigned implicitly(float x) { return same(x); } // mark: implicit
__global__ void unmended(float x, int *out) { *out = implicitly(x) + implicitly(x); }

int main(int argc, char **)
{
    Buffer<int> failed(1);
    if (argc > 1) return unmended<<<1, 2>>>(-2, failed.data), cudaDeviceSynchronize();
    edges<<<1, 1>>>(Given(), failed.data);
    if (failed.read()[0]) std::printf("line %d fails\n", failed.read()[0]);
    return failed.read()[0] != 0;
}
