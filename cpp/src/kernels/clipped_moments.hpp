#pragma once

#include <cstddef>

#include "kernels/dispatch.hpp"

namespace genetile::kernels {

/// The values are padded with NaN to a multiple of this.
constexpr std::size_t moment_block = 16;

struct Range {
    double lowest;
    double highest;
};

struct Moments {
    double level;
    double spread;
};

/// All of these skip NaN.
struct ClippedMomentKernels {
    Range (*range)(const double* values, std::size_t length);
    std::size_t (*count_equal)(const double* values, std::size_t length, double value);
    /// The mean, and the SD as the mean deviation gives it, once no value is left that is over `reach` SDs out.
    /// Sets those to NaN.
    Moments (*clip)(double* values, std::size_t length, double reach);

    static ClippedMomentKernels built_for(Baseline);
    static ClippedMomentKernels built_for(Avx2);
    static ClippedMomentKernels built_for(Avx512);
};

}  // namespace genetile::kernels
