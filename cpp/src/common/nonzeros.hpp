#pragma once

// The values other than 0, which include NaN. Code that reads a matrix through these does the same arithmetic for
// dense and sparse input, at a cost that for sparse input follows the stored values.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <string_view>
#include <variant>
#include <vector>

#include "common/aligned.hpp"
#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"
#include "genetile/tile.hpp"
#include "parallel.hpp"

namespace genetile {

inline std::size_t n_genes_of(const AnyMatrixView& matrix) {
    return std::visit([](const auto& view) { return view.n_genes; }, matrix);
}

inline std::size_t n_samples_of(const AnyMatrixView& matrix) {
    return std::visit([](const auto& view) { return view.n_samples; }, matrix);
}

/// Rejects an empty matrix, and a sparse one whose offsets or genes are out of order or range.
void require_valid(const AnyMatrixView& matrix);

/// The two parts of `require_valid`, for a caller that checks each sample as it reads it.
void require_valid_offsets(const SparseMatrixView& matrix);
void require_valid_genes(const SparseMatrixView& matrix, std::size_t sample);

/// Whether most values of the detected genes are 0, given how many of each gene's are not.
bool is_mostly_zero(const std::vector<std::size_t>& n_nonzeros, std::size_t n_samples);

/// Where a sample's stored values from that gene on begin.
inline std::int64_t position_of(const SparseMatrixView& matrix, std::size_t gene, std::size_t sample) {
    return std::lower_bound(matrix.genes + matrix.sample_starts[sample],
                            matrix.genes + matrix.sample_starts[sample + 1], static_cast<std::int64_t>(gene)) -
           matrix.genes;
}

/// Calls `visit(gene, value)` for the genes from `begin` to before `end`.
template <typename Visit>
void for_each_nonzero_in_sample(const AnyMatrixView& matrix, std::size_t sample, std::size_t begin, std::size_t end,
                                const Visit& visit) {
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) {
        for (std::size_t gene = begin; gene < end; ++gene) {
            if (const double value = (*dense)(gene, sample); value != 0) visit(gene, value);
        }
        return;
    }
    const auto& sparse = std::get<SparseMatrixView>(matrix);
    const std::int64_t first = begin == 0 ? sparse.sample_starts[sample] : position_of(sparse, begin, sample);
    const std::int64_t last =
        end == sparse.n_genes ? sparse.sample_starts[sample + 1] : position_of(sparse, end, sample);
    const double* const values = sparse.values;
    const std::int32_t* const genes = sparse.genes;
    for (std::int64_t k = first; k < last; ++k) {
        if (values[k] != 0) visit(static_cast<std::size_t>(genes[k]), values[k]);
    }
}

/// The positions from `begin` to before `end`.
struct Span {
    std::size_t begin;
    std::size_t end;
};

/// The tasks of `for_each_nonzero`. Those that run at the same time have different genes.
void for_each_part(const AnyMatrixView& matrix, const Execution& execution, std::string_view phase,
                   const std::function<void(Span genes, Span samples)>& body);

/// Calls `visit(gene, sample, value)` for one of `n_bands` bands of the genes after the other.
template <typename Visit>
void for_each_nonzero_by_band(const SparseMatrixView matrix, Span genes, Span samples, std::size_t n_bands,
                              const Visit& visit) {
    constexpr std::size_t samples_ahead = 2;
    constexpr std::int64_t values_ahead = 64;
    constexpr std::int64_t values_per_line = 8;
    const std::int64_t n_stored = matrix.sample_starts[matrix.n_samples];
    std::vector<std::int64_t> next(samples.end - samples.begin + samples_ahead);
    for (std::size_t sample = samples.begin; sample < samples.end; ++sample)
        next[sample - samples.begin] = position_of(matrix, genes.begin, sample);
    for (std::size_t band = 1; band <= n_bands; ++band) {
        const auto end_gene = static_cast<std::int64_t>(genes.begin + (genes.end - genes.begin) * band / n_bands);
        for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
            const std::int64_t later = next[sample - samples.begin + samples_ahead];
            for (std::int64_t k = later; k < std::min(later + values_ahead, n_stored); k += values_per_line) {
                __builtin_prefetch(matrix.values + k);
                __builtin_prefetch(matrix.genes + k);
            }
            std::int64_t k = next[sample - samples.begin];
            for (const std::int64_t end = matrix.sample_starts[sample + 1]; k < end && matrix.genes[k] < end_gene;
                 ++k) {
                if (matrix.values[k] != 0) visit(static_cast<std::size_t>(matrix.genes[k]), sample, matrix.values[k]);
            }
            next[sample - samples.begin] = k;
        }
    }
}

/// Calls `visit(gene, sample, value)`. A gene's values come one at a time, in the order of the samples.
/// The genes of a sparse matrix are taken in `n_bands` bands.
template <typename Visit>
void for_each_nonzero(const AnyMatrixView& matrix, const Execution& execution, std::string_view phase,
                      const Visit& visit, std::size_t n_bands = 1) {
    for_each_part(matrix, execution, phase, [&](Span genes, Span samples) {
        const auto* sparse = std::get_if<SparseMatrixView>(&matrix);
        if (sparse != nullptr && n_bands > 1) {
            const std::size_t n_own = 1 + n_bands * (genes.end - genes.begin) / sparse->n_genes;
            return for_each_nonzero_by_band(*sparse, genes, samples, n_own, visit);
        }
        for (std::size_t sample = samples.begin; sample < samples.end; ++sample) {
            for_each_nonzero_in_sample(matrix, sample, genes.begin, genes.end,
                                       [&](std::size_t gene, double value) { visit(gene, sample, value); });
        }
    });
}

/// The values other than 0, gene by gene. A gene's samples ascend.
template <typename Value>
struct ByGene {
    std::vector<std::size_t> starts = {0};
    UninitializedVector<Index> samples;
    UninitializedVector<Value> values;
};

/// A counting sort. `counts` has how many values each gene has, or 0 to leave it out.
template <typename Value, typename Convert>
ByGene<Value> gather_by_gene(const AnyMatrixView& matrix, const std::vector<std::size_t>& counts,
                             const Convert& convert, const Execution& execution, std::string_view phase) {
    constexpr std::size_t left_out = std::numeric_limits<std::size_t>::max();
    // Writing to more rows at a time would overflow the processor's cache of page addresses.
    constexpr std::size_t rows_per_band = 1024;
    constexpr std::size_t least_values_per_piece = 16;
    constexpr std::size_t places_ahead = 8;
    ByGene<Value> rows;
    std::vector<std::size_t> next(counts.size());
    for (std::size_t gene = 0; gene < counts.size(); ++gene) {
        next[gene] = counts[gene] > 0 ? rows.starts.back() : left_out;
        rows.starts.push_back(rows.starts.back() + counts[gene]);
    }
    const std::size_t n_values = rows.starts.back();
    rows.samples.resize(n_values + places_ahead);
    rows.values.resize(n_values + places_ahead);
    const auto append = [convert, next = next.data(), samples = rows.samples.data(), values = rows.values.data()](
                            std::size_t gene, std::size_t sample, double value) {
        if (next[gene] == left_out) return;
        const std::size_t place = next[gene]++;
        samples[place] = static_cast<Index>(sample);
        values[place] = convert(value);
        __builtin_prefetch(samples + place + places_ahead);
        __builtin_prefetch(values + place + places_ahead);
    };
    const std::size_t n_rows = next.size() - std::count(next.begin(), next.end(), left_out);
    const std::size_t n_bands =
        std::min(n_rows / rows_per_band, n_values / n_samples_of(matrix) / least_values_per_piece);
    for_each_nonzero(matrix, execution, phase, append, 1 + n_bands);
    rows.samples.resize(n_values);
    rows.values.resize(n_values);
    return rows;
}

/// Reads a matrix gene by gene. Of a sparse one it copies the `wanted` genes, and the others then read as all 0.
class GeneRows {
public:
    explicit GeneRows(const MatrixView& matrix) : dense_(matrix), n_samples_(matrix.n_samples) {}
    GeneRows(const AnyMatrixView& matrix, const std::vector<char>& wanted, const Execution& execution,
             std::string_view phase);

    [[nodiscard]] std::size_t n_samples() const { return n_samples_; }

    /// Calls `visit(sample, value)`, in the order of the samples.
    template <typename Visit>
    void for_each_nonzero(std::size_t gene, const Visit& visit) const {
        if (dense_.data == nullptr) {
            const auto& [starts, samples, values] = sparse_;
            for (std::size_t k = starts[gene]; k < starts[gene + 1]; ++k) visit(std::size_t{samples[k]}, values[k]);
            return;
        }
        for (std::size_t sample = 0; sample < n_samples_; ++sample) {
            if (const double value = dense_(gene, sample); value != 0) visit(sample, value);
        }
    }

    /// Sets `row` to the gene's value in every sample.
    void expand(std::size_t gene, std::vector<double>& row) const;

private:
    MatrixView dense_;
    std::size_t n_samples_;
    ByGene<double> sparse_;
};

}  // namespace genetile
