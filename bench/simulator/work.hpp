// What the simulated kernels and their native baselines have in common: sizes, inputs, formulas and the clock.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <vector>

#ifdef __HIP__
#define BOTH_SIDES __host__ __device__
#else
#define BOTH_SIDES
#endif

constexpr int softmax_columns = 1024;

/// Multiples of 1/8 from -1 to 1, so that a GEMM's sums are exact.
BOTH_SIDES inline float input_at(std::size_t index) {
    return static_cast<float>(static_cast<int>((index * 2654435761U >> 13) % 17) - 8) / 8;
}

BOTH_SIDES inline float axpy(float x, float y) {
    return 1.5F * x + y;
}

BOTH_SIDES inline float silu_times(float x, float y) {
    return x / (1 + expf(-x)) * y;
}

/// Prints the shortest of three runs: seconds on the clock, then seconds of CPU on all threads.
template <typename Work>
void print_best_time(Work work) {
    double wall = HUGE_VAL;
    double cpu = HUGE_VAL;
    for (int run = 0; run < 3; ++run) {
        const auto start = std::chrono::steady_clock::now();
        const std::clock_t cpu_start = std::clock();
        work();
        cpu = std::min(cpu, static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC);
        wall = std::min(wall, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    std::printf("%.6f %.6f\n", wall, cpu);
}
