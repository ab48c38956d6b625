#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

namespace genetile::kernels {

/// The number of interleaved groups is a multiple of this.
constexpr std::size_t group_block = 16;

/// A list of positions needs room for so many more than it can hold.
constexpr std::size_t list_slack = 4;

struct TopScoreKernels {
    /// The maximum of each of `n_groups` interleaved groups, NaN and a last partial round of scores aside.
    void (*group_maxima)(const float* scores, std::size_t length, std::size_t n_groups, float* maxima);
    /// Writes the positions of the scores that reach the bar, and returns how many.
    std::size_t (*list_reaching)(const float* scores, std::size_t length, float bar, std::uint32_t* positions);
    /// Writes the positions by ascending value, and the earlier first among equals. No value is NaN.
    void (*order_by_counting)(const float* values, std::size_t length, std::uint32_t* order);
    /// NaN aside.
    void (*range)(const float* values, std::size_t length, float* least, float* most);

    static TopScoreKernels built_for(Baseline);
    static TopScoreKernels built_for(Avx2);
    static TopScoreKernels built_for(Avx512);
};

}  // namespace genetile::kernels
