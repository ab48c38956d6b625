#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "genetile/centralize.hpp"
#include "kernels/folds.hpp"

namespace genetile::centralization {

/// The number of genes, rounded up to whole folds.
inline std::size_t padded_length(std::size_t n_genes) {
    return (n_genes + kernels::n_folds - 1) / kernels::n_folds * kernels::n_folds;
}

void require_factors(const std::vector<double>& factors, std::size_t n_samples);

/// One sample's values, padded with NaN to whole folds.
struct SampleValues {
    std::size_t index = 0;
    unsigned worker = 0;  ///< As in `parallel_for`.
    const double* values = nullptr;
    std::size_t length = 0;
    const std::vector<std::uint32_t>* genes = nullptr;  ///< Of the values, or null if each gene has one.
    std::size_t n_absent = 0;                           ///< The genes that have none, and are 0.

    [[nodiscard]] const double* begin() const { return values; }
    [[nodiscard]] const double* end() const { return values + length; }
};

/// The caller's matrix, dense or sparse and perhaps cut down to some genes, read one sample at a time.
class Source {
public:
    /// `rows` lists the genes to keep, in any order. Empty keeps all.
    Source(const AnyMatrixView& matrix, const std::vector<std::size_t>& rows);

    [[nodiscard]] std::size_t n_genes() const { return rows_.size(); }
    /// Kept or not.
    [[nodiscard]] std::size_t n_rows() const { return n_rows_; }
    [[nodiscard]] std::size_t n_samples() const { return n_samples_; }
    [[nodiscard]] bool is_sparse() const { return sparse_.sample_starts != nullptr; }
    /// Where a kept gene lies in the caller's matrix.
    [[nodiscard]] std::size_t row_of(std::size_t gene) const { return rows_[gene]; }

    [[nodiscard]] std::size_t length() const { return padded_length(n_genes()); }

    /// Whether more than that share of the caller's matrix is not 0.
    [[nodiscard]] bool is_denser_than(double share) const;

    using Visitor = std::function<void(const SampleValues& sample)>;

    /// Visits every sample, in parallel. A sparse one comes without its zeros, unless they are asked for.
    void for_each_sample(bool with_zeros, const Execution& execution, const Visitor& visit) const;

private:
    /// Writes the samples from `begin` to `end`, `stride` apart.
    void copy_dense(std::size_t begin, std::size_t end, double* out, std::size_t stride) const;
    /// Lists the sample's values other than 0, and their genes.
    void copy_sparse(std::size_t sample, std::vector<double>& values, std::vector<std::uint32_t>& genes) const;
    void for_each_dense(const Execution& execution, const Visitor& visit) const;
    void for_each_sparse(bool with_zeros, const Execution& execution, const Visitor& visit) const;

    MatrixView dense_;
    SparseMatrixView sparse_;
    std::size_t n_rows_ = 0;
    std::size_t n_samples_ = 0;
    std::vector<std::size_t> rows_;
};

}  // namespace genetile::centralization
