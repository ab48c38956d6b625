#pragma once

#include <vector>

#include "common/aligned.hpp"
#include "genetile/execution.hpp"
#include "genetile/matrix.hpp"
#include "genetile/tile.hpp"
#include "kernels/line_fit.hpp"

namespace genetile::search::blocks {

/// The matrix by genes, or by samples, with the level and spread of each.
struct Axis {
    std::size_t size = 0;
    std::size_t stride = 0;
    AlignedVector<float> values;
    kernels::Effects<AlignedVector<float>> effects;

    const float* line(std::size_t k) const { return &values[k * stride]; }
};

/// Whether a gene with so many values at its floor, its ceiling or 0 is left out of the search for blocks.
bool is_too_censored(std::size_t n_censored, std::size_t n_samples);

/// `value = gene level + sample level + gene spread * sample spread * standard normal noise`.
struct Background {
    /// The values are in this unit, the median gene's spread.
    double unit = 1;
    /// Where the genes are in the input. Those that are constant, or often censored, are left out.
    std::vector<Index> gene_positions;
    /// A gene's floor, its ceiling and its zeros are bounds or filled in, and not measured. They are NaN here.
    Axis genes;
    Axis samples;

    Background(const MatrixView& matrix, Model model, const Execution& execution);
    Background(const Background& whole, const std::vector<Index>& some_samples);

    float z_score(std::size_t gene, std::size_t sample) const {
        return (samples.line(sample)[gene] - genes.effects.level[gene] - samples.effects.level[sample]) *
               genes.effects.inverse_spread[gene] * samples.effects.inverse_spread[sample];
    }
};

}  // namespace genetile::search::blocks
