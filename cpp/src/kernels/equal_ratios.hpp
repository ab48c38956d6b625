#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

namespace genetile::kernels {

constexpr std::size_t bin_block = 64;

/// Single precision tells no more apart.
constexpr std::size_t most_bins = std::size_t{1} << 24U;

/// Each gene's ratio is `(second - first) / (third - first)`, or without `third` just the difference.
struct RatioBinning {
    const float* first;  ///< Padded to whole vectors, like the next two and `bins`.
    const float* second;
    const float* third;
    std::size_t n_genes;
    std::uint32_t* bins;
    std::uint8_t* counts;  ///< `n_bins + 1` zeros, before and after.
    std::size_t n_bins;    ///< A multiple of `bin_block`.
    std::uint32_t* members;
    std::size_t most_members;
};

struct EqualRatioKernels {
    /// Writes the first genes of the fullest bin to `members`, and returns how many.
    std::size_t (*fullest_bin)(const RatioBinning&);

    static EqualRatioKernels built_for(Baseline);
    static EqualRatioKernels built_for(Avx2);
    static EqualRatioKernels built_for(Avx512);
};

}  // namespace genetile::kernels
