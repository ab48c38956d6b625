#include "bicluster/blocks/background.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bicluster/blocks/constants.hpp"
#include "common/order.hpp"
#include "kernels/clipped_moments.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile::search::blocks {
namespace {

using kernels::Moments;

/// So many genes are read together, which fills whole cache lines whichever way the matrix is stored.
constexpr std::size_t band = 16;

const kernels::ClippedMomentKernels& kernel() {
    static const auto table = kernels::select<kernels::ClippedMomentKernels>();
    return table;
}

std::size_t padded(std::size_t count, std::size_t step) { return (count + step - 1) / step * step; }

struct GeneSummary {
    /// The spread is 0 for a gene with many ties, as its other values are coarse counts.
    Moments moments{};
    /// The lowest value, the highest and 0, each where it is repeated.
    std::array<double, 3> censored{NAN, NAN, NAN};
    bool is_censored = false;
};

/// `values` is padded with NaN, and is overwritten.
GeneSummary summarize(double* values, std::size_t n_samples, std::size_t gene) {
    const std::size_t length = padded(n_samples, kernels::moment_block);
    const auto [lowest, highest] = kernel().range(values, length);
    if (lowest == -HUGE_VAL || highest == HUGE_VAL) {
        const double* cell = std::find_if(values, values + length, [](double value) { return std::isinf(value); });
        reject_infinite_cell(gene, static_cast<std::size_t>(cell - values));
    }
    GeneSummary summary;
    const std::array bounds{lowest, highest, 0.0};
    std::size_t n_censored = 0;
    for (std::size_t k = 0; k < bounds.size(); ++k) {
        const std::size_t count = kernel().count_equal(values, length, bounds[k]);
        if (count < smallest_side) continue;
        n_censored += count;
        if (is_too_censored(n_censored, n_samples)) return {};
        std::replace(values, values + length, bounds[k], double{NAN});
        summary.censored[k] = bounds[k];
        summary.is_censored = true;
    }
    summary.moments = kernel().clip(values, length, outlying_deviation);
    return summary;
}

/// Runs `body(first, count, rows)` on bands of genes. `rows` has `gene_at(first)` and so on, `stride` apart.
template <typename GeneAt, typename Body>
void for_each_band(const MatrixView& matrix, std::size_t n_genes, const GeneAt& gene_at, const Execution& execution,
                   const Body& body) {
    const std::size_t stride = padded(matrix.n_samples, kernels::moment_block);
    parallel_rows((n_genes + band - 1) / band, band * stride, execution, "preparing", [&](std::size_t task) {
        const std::size_t first = task * band;
        const std::size_t count = std::min(band, n_genes - first);
        std::vector<double> rows(count * stride, NAN);
        for (std::size_t k = 0; k < count; ++k) {
            const std::size_t gene = gene_at(first + k);
            for (std::size_t sample = 0; sample < matrix.n_samples; ++sample)
                rows[k * stride + sample] = matrix(gene, sample);
        }
        body(first, count, rows.data(), stride);
    });
}

Axis empty_axis(std::size_t size, std::size_t length) {
    const AlignedVector<float> zeros(padded(size, kernels::line_block));
    const std::size_t stride = padded(length, kernels::line_block);
    return {size, stride, AlignedVector<float>(size * stride), {zeros, zeros, zeros}};
}

void set_effects(Axis& axis, std::size_t line, double level, double spread) {
    spread = std::clamp<double>(spread, least_noise, 1 / least_noise);
    axis.effects.level[line] = static_cast<float>(level);
    axis.effects.inverse_spread[line] = static_cast<float>(1 / spread);
    axis.effects.log_spread[line] = static_cast<float>(std::log(spread));
}

/// Beyond this, single precision could not resolve the least noise.
float in_range(double value) {
    constexpr float bound = 0x1p23F * least_noise;
    return std::min(std::max(static_cast<float>(value), -bound), bound);
}

}  // namespace

bool is_too_censored(std::size_t n_censored, std::size_t n_samples) {
    return n_censored >= smallest_side &&
           static_cast<double>(n_censored) > stray_share * static_cast<double>(n_samples);
}

Background::Background(const Background& whole, const std::vector<Index>& some_samples)
    : unit(whole.unit),
      gene_positions(whole.gene_positions),
      genes(empty_axis(whole.genes.size, some_samples.size())),
      samples(empty_axis(some_samples.size(), whole.genes.size)) {
    genes.effects = whole.genes.effects;
    for (std::size_t k = 0; k < some_samples.size(); ++k) {
        const Index sample = some_samples[k];
        std::copy_n(whole.samples.line(sample), samples.stride, &samples.values[k * samples.stride]);
        samples.effects.level[k] = whole.samples.effects.level[sample];
        samples.effects.inverse_spread[k] = whole.samples.effects.inverse_spread[sample];
        samples.effects.log_spread[k] = whole.samples.effects.log_spread[sample];
    }
    for (std::size_t gene = 0; gene < genes.size; ++gene) {
        for (std::size_t k = 0; k < some_samples.size(); ++k)
            genes.values[gene * genes.stride + k] = whole.genes.line(gene)[some_samples[k]];
    }
}

Background::Background(const MatrixView& matrix, Model model, const Execution& execution) {
    const std::size_t n_samples = matrix.n_samples;
    std::vector<GeneSummary> summaries(matrix.n_genes);
    for_each_band(
        matrix, matrix.n_genes, [](std::size_t gene) { return gene; }, execution,
        [&](std::size_t first, std::size_t count, double* rows, std::size_t stride) {
            for (std::size_t k = 0; k < count; ++k)
                summaries[first + k] = summarize(rows + k * stride, n_samples, first + k);
        });
    std::vector<double> levels;
    std::vector<double> spreads;
    for (Index gene = 0; gene < matrix.n_genes; ++gene) {
        if (!std::isnormal(summaries[gene].moments.spread)) continue;
        gene_positions.push_back(gene);
        levels.push_back(summaries[gene].moments.level);
        spreads.push_back(summaries[gene].moments.spread);
    }
    unit = median(spreads, 1.0);
    const double common_level = model == Model::constant ? median(levels) : 0;

    genes = empty_axis(gene_positions.size(), n_samples);
    samples = empty_axis(n_samples, genes.size);
    const double per_unit = 1 / unit;
    for_each_band(
        matrix, genes.size, [&](std::size_t gene) { return gene_positions[gene]; }, execution,
        [&](std::size_t first, std::size_t count, double* row, std::size_t stride) {
            for (std::size_t gene = first; gene < first + count; ++gene, row += stride) {
                const GeneSummary& own = summaries[gene_positions[gene]];
                const double origin = model == Model::constant ? common_level : own.moments.level;
                set_effects(genes, gene, in_range((own.moments.level - origin) * per_unit),
                            own.moments.spread * per_unit);
                if (own.is_censored) {
                    for (const double bound : own.censored) std::replace(row, row + n_samples, bound, double{NAN});
                }
                float* values = &genes.values[gene * genes.stride];
                for (std::size_t j = 0; j < n_samples; ++j) values[j] = in_range((row[j] - origin) * per_unit);
            }
            for (std::size_t sample = 0; sample < n_samples; ++sample) {
                for (std::size_t gene = first; gene < first + count; ++gene)
                    samples.values[sample * samples.stride + gene] = genes.line(gene)[sample];
            }
        });

    const std::size_t step = 1 + genes.size / n_typical_genes;
    const std::size_t n_typical = (genes.size + step - 1) / step;
    parallel_rows(n_samples, n_typical, execution, "preparing", [&](std::size_t sample) {
        std::vector<double> deviations(padded(n_typical, kernels::moment_block), NAN);
        const auto moments_of = [&](const auto& deviation) {
            for (std::size_t k = 0; k < n_typical; ++k) deviations[k] = deviation(k * step);
            return kernel().clip(deviations.data(), deviations.size(), outlying_deviation);
        };
        const auto centred = [&](std::size_t gene) { return samples.line(sample)[gene] - genes.effects.level[gene]; };
        const auto level = static_cast<float>(moments_of(centred).level);
        const auto scaled = [&](std::size_t gene) {
            return (centred(gene) - level) * genes.effects.inverse_spread[gene];
        };
        set_effects(samples, sample, level, moments_of(scaled).spread);
    });
}

}  // namespace genetile::search::blocks
