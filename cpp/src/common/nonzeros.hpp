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
    for (std::int64_t k = first; k < last; ++k) {
        if (sparse.values[k] != 0) visit(static_cast<std::size_t>(sparse.genes[k]), sparse.values[k]);
    }
}

/// The positions from `begin` to before `end`.
struct Span {
    std::size_t begin;
    std::size_t end;
};

/// The tasks of `for_each_nonzero`. Those that run at the same time have different genes.
void for_each_part(const AnyMatrixView& matrix, std::size_t wanted_bands, const Execution& execution,
                   std::string_view phase, const std::function<void(Span genes, Span samples)>& body);

/// Calls `visit(gene, sample, value)`. A gene's values come one at a time, in the order of the samples.
/// The genes of a sparse matrix are taken in `wanted_bands` bands, if its samples have enough values for that.
template <typename Visit>
void for_each_nonzero(const AnyMatrixView& matrix, const Execution& execution, std::string_view phase,
                      const Visit& visit, std::size_t wanted_bands = 1) {
    for_each_part(matrix, wanted_bands, execution, phase, [&](Span genes, Span samples) {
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
    ByGene<Value> rows;
    std::vector<std::size_t> next(counts.size());
    for (std::size_t gene = 0; gene < counts.size(); ++gene) {
        next[gene] = counts[gene] > 0 ? rows.starts.back() : left_out;
        rows.starts.push_back(rows.starts.back() + counts[gene]);
    }
    rows.samples.resize(rows.starts.back());
    rows.values.resize(rows.starts.back());
    const auto append = [&](std::size_t gene, std::size_t sample, double value) {
        if (next[gene] == left_out) return;
        const std::size_t place = next[gene]++;
        rows.samples[place] = static_cast<Index>(sample);
        rows.values[place] = convert(value);
    };
    const std::size_t n_rows = next.size() - std::count(next.begin(), next.end(), left_out);
    for_each_nonzero(matrix, execution, phase, append, 1 + n_rows / rows_per_band);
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
