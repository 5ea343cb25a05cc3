// Random runs of barriers and warp functions, which single threads interrupt, against a model on
// the host. It prints a hash of the order in which the threads ran.
#include "expect.h"
#include <cstdio>
#include <random>
#include <vector>

constexpr int threads = 72, steps = 40;

enum Kind {
    barrier,
    other_barrier,
    count,
    down,
    exchange,
    halves,
    vote,
    active,
    split,
    alone,
    leave,
    kinds
};

struct Step {
    Kind kind;
    int who;
};

__device__ unsigned long long order;

__global__ void follow(const Step *script, unsigned *values)
{
    __shared__ unsigned slots[2][threads];
    const int t = threadIdx.x;
    unsigned value = t + blockIdx.x, side = 0;
    for (int i = 0; i < steps; ++i) {
        const auto [kind, who] = script[i];
        order = order * 1000003 + t;
        if (kind <= count) slots[side ^= 1][t] = value;
        if (kind == barrier) __syncthreads();
        if (kind == other_barrier) __syncthreads();
        if (kind <= other_barrier) value += slots[side][0];
        if (kind == count) value += __syncthreads_count(value & 1);
        if (kind == down) value += __shfl_down_sync(~0u, value, who % 4);
        if (kind == exchange) value += __shfl_xor_sync(~0u, value, 1);
        if (kind == halves) value += __shfl_xor_sync(0xffffu << (t & 16), value, 2);
        if (kind == vote) value += __ballot_sync(~0u, value & 1);
        if (kind == active || (kind == split && t < who)) value += __activemask();
        if (kind == split) value ^= __activemask();
        if (kind == alone && t == who) __syncwarp(1u << t % 32);
        if (kind == leave && t == who && t > 0) break;
    }
    values[blockIdx.x * threads + t] = value;
}

std::vector<unsigned> model(const Step *script, int block)
{
    std::vector<unsigned> values(threads);
    std::vector<bool> live(threads, true);
    for (int t = 0; t < threads; ++t) values[t] = t + block;
    for (int i = 0; i < steps; ++i) {
        const Kind kind = script[i].kind;
        const int who = script[i].who;
        const std::vector<unsigned> before = values;
        auto of = [&](int t) { return t < threads && live[t] ? before[t] : 0; };
        for (int t = 0; t < threads; ++t) {
            if (!live[t]) continue;
            if (kind <= other_barrier) values[t] += of(0);
            for (int u = 0; u < threads && kind == count; ++u) values[t] += of(u) & 1;
            if (kind == down) values[t] += of(t % 32 + who % 4 < 32 ? t + who % 4 : t);
            if (kind == exchange || kind == halves) values[t] += of(t ^ (kind == halves ? 2 : 1));
            auto lanes = [&](auto test) {
                unsigned found = 0;
                for (int u = t - t % 32; u < threads && u / 32 == t / 32; ++u)
                    found |= unsigned(live[u] && test(u)) << u % 32;
                return found;
            };
            if (kind == vote) values[t] += lanes([&](int u) { return of(u) & 1; });
            if (kind == active) values[t] += lanes([](int) { return true; });
            if (kind == split && t < who) values[t] += lanes([&](int u) { return u < who; });
            if (kind == split) values[t] ^= lanes([](int) { return true; });
        }
        if (kind == leave && who > 0) live[who] = false;
    }
    return values;
}

int main()
{
    constexpr int blocks = 3;
    Step *script;
    unsigned *values;
    cudaMallocManaged(&script, steps * sizeof *script);
    cudaMallocManaged(&values, blocks * threads * sizeof *values);
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        for (int i = 0; i < steps; ++i) {
            const Kind kind = i > 1 && random() % 2 ? script[i - 2].kind : Kind(random() % kinds);
            script[i] = {i > 0 && random() % 3 == 0 ? script[i - 1].kind : kind,
                         int(random() % threads)};
        }
        follow<<<blocks, threads>>>(script, values);
        EXPECT(cudaDeviceSynchronize() == cudaSuccess);
        for (int block = 0; block < blocks; ++block)
            EXPECT(model(script, block) ==
                   std::vector<unsigned>(values + block * threads, values + (block + 1) * threads));
    }
    unsigned long long hash;
    cudaMemcpyFromSymbol(&hash, order, sizeof hash);
    std::printf("%llx\n", hash);
    cudaFree(script);
    cudaFree(values);
}
