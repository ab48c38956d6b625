#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "genetile/centralize.hpp"
#include "kernels/folds.hpp"

namespace genetile::centralization {

using kernels::n_folds;

inline constexpr double log2_of_e = log2_of_base(Scale::ln);

/// How far each fold of genes pulls an estimate. The pulls sum to zero, and their squares to about its variance.
using Influence = std::array<float, n_folds>;

/// What the genes say about each pair of a graph.
struct Comparison {
    std::vector<PairRatio> pairs;  ///< With the variances that weigh them.
    std::vector<Influence> influences;
    std::vector<double> gene_variances;  ///< Per pair, of one gene's log2 ratio.
    std::vector<float> gene_weights;     ///< Empty if all genes count alike.
    std::vector<double> biases;          ///< Per pair, about how far regulation may have moved it. May be empty.
};

static_assert(n_folds == 32);

inline double total(const kernels::FoldSums& sums) {
    std::array<float, 8> parts{};  // additions that need not wait for one another
    for (std::size_t k = 0; k < 8; ++k) parts[k] = (sums[k] + sums[k + 8]) + (sums[k + 16] + sums[k + 24]);
    std::array<double, 4> wide{};
    for (std::size_t k = 0; k < 4; ++k) wide[k] = static_cast<double>(parts[k]) + parts[k + 4];
    return (wide[0] + wide[2]) + (wide[1] + wide[3]);
}

/// For an estimate that sets the weighted mean of some scores, and moves by 1 when their sum does by `slope`.
inline Influence influence_of(const kernels::FoldSums& scores, const kernels::FoldSums& weights, double slope) {
    const auto mean = static_cast<float>(total(scores) / total(weights));
    const auto per_slope = static_cast<float>(1 / slope);
    Influence influence{};
    for (std::size_t fold = 0; fold < n_folds; ++fold) {
        influence[fold] = (scores[fold] - (mean * weights[fold])) * per_slope;
    }
    return influence;
}

}  // namespace genetile::centralization
