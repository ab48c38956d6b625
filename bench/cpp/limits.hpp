#pragma once

// Times a kernel beside the least time that this processor allows it. That is the longer of two: its instructions at
// the peak rate of vector additions, and one read of its input.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

namespace limits {

#if defined(__AVX512BW__)
constexpr std::size_t width = 64;
#elif defined(__AVX2__)
constexpr std::size_t width = 32;
#else
constexpr std::size_t width = 16;
#endif
using Vector = int __attribute__((vector_size(width)));

/// The yeast set's shape.
constexpr std::size_t n_genes = 2993;
constexpr std::size_t n_samples = 173;

/// A matrix of that shape, with standard normal values.
inline std::vector<double> noise() {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    std::vector<double> values(n_genes * n_samples);
    std::generate(values.begin(), values.end(), [&] { return normal(random); });
    return values;
}

/// Keeps the compiler from merging or dropping the work that made `vector`.
inline void pin(Vector& vector) {
#ifdef __x86_64__
    asm volatile("" : "+v"(vector));
#else
    asm volatile("" : "+w"(vector));
#endif
}

template <typename Work>
double best_nanoseconds(const Work& work) {
    std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
    for (int round = 0; round < 40; ++round) {
        const auto start = std::chrono::steady_clock::now();
        work();
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count();
}

inline double nanoseconds_per_instruction() {
    constexpr int n_steps = 50000;
    constexpr int n_chains = 12;
    const auto add = [] {
        Vector chains[n_chains] = {};
        for (int step = 0; step < n_steps; ++step) {
#pragma GCC unroll 12
            for (Vector& chain : chains) pin(chain += 1);
        }
    };
    return best_nanoseconds(add) / (n_steps * n_chains);
}

inline double nanoseconds_to_read(double bytes) {
    const std::vector<Vector> memory(static_cast<std::size_t>(bytes) / width);
    return best_nanoseconds([&] {
#pragma GCC unroll 4
        for (Vector vector : memory) pin(vector);
    });
}

/// `instructions` is how many the kernel needs for a vector's worth of bytes, of which each cell has `cell_bytes`.
template <typename Work>
void report(const char* kernel, double cells, double cell_bytes, double instructions, double passes, const Work& work) {
    const double arithmetic = cells * cell_bytes / width * instructions * passes * nanoseconds_per_instruction();
    const double limit = std::max(arithmetic, nanoseconds_to_read(cells * cell_bytes));
    const double taken = best_nanoseconds(work);
    std::printf("%-28s %8.1f us, limit %7.1f us (%s): %3.0f%% of the limit's speed\n", kernel, taken / 1e3, limit / 1e3,
                limit == arithmetic ? "arithmetic" : "memory", 100 * limit / taken);
}

}  // namespace limits
