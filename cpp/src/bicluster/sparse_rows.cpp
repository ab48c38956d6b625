#include "bicluster/sparse_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "parallel.hpp"
#include "require.hpp"

namespace genetile::search {
namespace {

constexpr std::string_view phase = "preparing";

/// Calls `visit(gene, sample, value)` for the values of these samples that are not 0. A gene's samples ascend.
template <typename Visit>
void for_each_nonzero(const MatrixView& matrix, std::size_t begin, std::size_t end, const Visit& visit) {
    for (std::size_t gene = 0; gene < matrix.n_genes; ++gene) {
        for (std::size_t sample = begin; sample < end; ++sample) {
            if (const double value = matrix(gene, sample); value != 0) visit(gene, sample, value);
        }
    }
}

template <typename Visit>
void for_each_nonzero(const SparseMatrixView& matrix, std::size_t begin, std::size_t end, const Visit& visit) {
    for (std::size_t sample = begin; sample < end; ++sample) {
        std::int32_t last = -1;
        for (std::int64_t k = matrix.sample_starts[sample]; k < matrix.sample_starts[sample + 1]; ++k) {
            const std::int32_t gene = matrix.genes[k];
            require(gene > std::exchange(last, gene) && static_cast<std::size_t>(gene) < matrix.n_genes,
                    "each sample's genes must ascend, and lie within the sparse matrix");
            if (matrix.values[k] != 0) visit(gene, sample, matrix.values[k]);
        }
    }
}

// A counting sort, in bands of samples that threads take in any order.
template <typename Matrix>
std::optional<SparseRows> compress(const Matrix& matrix, const Execution& execution) {
    constexpr std::size_t least_band = 1024;
    constexpr std::size_t most_bands = 32;
    const std::size_t n_bands = std::min(1 + matrix.n_samples / least_band, most_bands);
    const auto in_bands = [&](const auto& visit) {
        parallel_for(n_bands, execution, phase, [&](std::size_t band, unsigned /*worker*/) {
            for_each_nonzero(matrix, band * matrix.n_samples / n_bands, (band + 1) * matrix.n_samples / n_bands,
                             visit(band));
        });
    };
    std::vector<std::vector<std::size_t>> places(n_bands, std::vector<std::size_t>(matrix.n_genes));
    std::vector<double> largest(n_bands);
    in_bands([&](std::size_t band) {
        return
            [counts = places[band].data(), most = &largest[band]](std::size_t gene, std::size_t sample, double value) {
                ++counts[gene];
                if (!(std::abs(value) > *most)) return;
                if (std::isinf(value)) reject_infinite_cell(gene, sample);
                *most = std::abs(value);
            };
    });

    SparseRows rows;
    std::size_t n_stored = 0;
    std::size_t n_detected = 0;
    for (std::size_t gene = 0; gene < matrix.n_genes; ++gene) {
        for (std::vector<std::size_t>& band : places) n_stored += std::exchange(band[gene], n_stored);
        n_detected += n_stored > rows.starts.back() ? 1 : 0;
        rows.starts.push_back(n_stored);
    }
    const bool could_be_dense = matrix.n_genes <= max_searched_cells / matrix.n_samples;
    if (could_be_dense && 2 * n_stored >= n_detected * matrix.n_samples) return {};

    rows.n_samples = matrix.n_samples;
    rows.unit = std::max(*std::max_element(largest.begin(), largest.end()), std::numeric_limits<double>::min());
    rows.samples.resize(n_stored);
    rows.values.resize(n_stored);
    in_bands([&](std::size_t band) {
        return [&rows, next = places[band].data()](std::size_t gene, std::size_t sample, double value) {
            rows.samples[next[gene]] = static_cast<Index>(sample);
            rows.values[next[gene]++] = static_cast<float>(value / rows.unit);
        };
    });
    return rows;
}

}  // namespace

std::optional<SparseRows> if_mostly_zero(const MatrixView& matrix, const Execution& execution) {
    return compress(matrix, execution);
}

std::optional<SparseRows> if_mostly_zero(const SparseMatrixView& matrix, const Execution& execution) {
    return compress(matrix, execution);
}

void keep(SparseRows& rows, const std::vector<Index>& genes, const std::vector<Index>& samples) {
    constexpr Index dropped = std::numeric_limits<Index>::max();
    std::vector<Index> places(rows.n_samples, dropped);
    for (Index k = 0; k < samples.size(); ++k) places[samples[k]] = k;
    std::vector<std::size_t> starts = {0};
    std::size_t n_kept = 0;
    for (const Index gene : genes) {
        for (std::size_t k = rows.starts[gene]; k < rows.starts[gene + 1]; ++k) {
            const Index place = places[rows.samples[k]];
            if (place == dropped) continue;
            rows.samples[n_kept] = place;
            rows.values[n_kept++] = rows.values[k];
        }
        starts.push_back(n_kept);
    }
    rows.n_samples = samples.size();
    rows.starts = std::move(starts);
    rows.samples.resize(n_kept);
    rows.values.resize(n_kept);
}

}  // namespace genetile::search
