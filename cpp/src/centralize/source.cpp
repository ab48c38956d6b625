#include "centralize/source.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "common/nonzeros.hpp"
#include "kernels/column_values.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile::centralization {
namespace {

constexpr std::string_view phase = "reading samples";
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::size_t count_zeros(const double* values, std::size_t n) {
    return kernels::select<kernels::ColumnKernels>().count_zeros(values, n);
}

std::vector<std::size_t> kept_rows(std::vector<std::size_t> rows, std::size_t n_genes) {
    if (rows.empty()) {
        rows.resize(n_genes);
        std::iota(rows.begin(), rows.end(), 0);
        return rows;
    }
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    require(rows.back() < n_genes, "a control gene lies outside the matrix");
    return rows;
}

}  // namespace

void require_factors(const std::vector<double>& factors, std::size_t n_samples) {
    require(factors.size() == n_samples, "there must be one factor per sample");
    for (const double factor : factors) require(std::isfinite(factor) && factor > 0, "factors must be positive");
}

Source::Source(const AnyMatrixView& matrix, const std::vector<std::size_t>& rows)
    : n_rows_(n_genes_of(matrix)), n_samples_(n_samples_of(matrix)) {
    require(n_rows_ <= max_centralized_genes, "centralization takes at most 10,000,000 genes");
    require(n_samples_ <= max_sample_pairs, "centralization takes at most 5,000,000 pairs of samples");
    if (const auto* dense = std::get_if<MatrixView>(&matrix)) {
        dense_ = *dense;
        require_not_empty(dense_);
    } else {
        sparse_ = std::get<SparseMatrixView>(matrix);
        require_valid_offsets(sparse_);
    }
    rows_ = kept_rows(rows, n_rows_);
}

bool Source::is_denser_than(double share) const {
    const auto most = static_cast<std::size_t>(share * static_cast<double>(n_rows_ * n_samples_));
    if (is_sparse()) {
        const auto n_stored = static_cast<std::size_t>(sparse_.sample_starts[n_samples_]);
        return n_stored > most && n_stored - count_zeros(sparse_.values, n_stored) > most;
    }
    const MatrixView lines =
        dense_.gene_stride == 1 ? MatrixView{dense_.data, n_samples_, n_rows_, dense_.sample_stride, 1} : dense_;
    std::size_t count = 0;
    for (std::size_t line = 0; line < lines.n_genes && count <= most; ++line) {
        if (lines.sample_stride == 1) {
            const double* const values = lines.data + (static_cast<std::ptrdiff_t>(line) * lines.gene_stride);
            count += lines.n_samples - count_zeros(values, lines.n_samples);
            continue;
        }
        for (std::size_t k = 0; k < lines.n_samples; ++k) count += static_cast<std::size_t>(lines(line, k) != 0);
    }
    return count > most;
}

void Source::for_each_sample(bool with_zeros, const Execution& execution, const Visitor& visit) const {
    is_sparse() ? for_each_sparse(with_zeros, execution, visit) : for_each_dense(execution, visit);
}

void Source::for_each_dense(const Execution& execution, const Visitor& visit) const {
    // Neighbouring samples share cache lines in a row-major matrix, so they are fetched together.
    const std::size_t n_workers = worker_count(n_samples_, execution);
    const bool interleaved = dense_.gene_stride != 1;
    const std::size_t block =
        interleaved ? std::min(kernels::transposed_width, (n_samples_ + n_workers - 1) / n_workers) : 1;
    const std::size_t stride = length() + 8;  // off the multiples of a page, where the columns would evict one another
    std::vector<std::vector<double>> scratch(n_workers);
    parallel_for((n_samples_ + block - 1) / block, execution, phase, [&](std::size_t task, unsigned worker) {
        scratch[worker].resize(stride * block, not_a_number);
        double* const values = scratch[worker].data();
        const std::size_t begin = task * block;
        const std::size_t end = std::min(begin + block, n_samples_);
        copy_dense(begin, end, values, stride);
        for (std::size_t k = begin; k < end; ++k) visit({k, worker, values + ((k - begin) * stride), length()});
    });
}

void Source::for_each_sparse(bool with_zeros, const Execution& execution, const Visitor& visit) const {
    std::vector<std::pair<std::vector<double>, std::vector<std::uint32_t>>> scratch(
        worker_count(n_samples_, execution));
    parallel_for(n_samples_, execution, phase, [&](std::size_t sample, unsigned worker) {
        auto& [values, genes] = scratch[worker];
        copy_sparse(sample, values, genes);
        if (!with_zeros) {
            values.resize(padded_length(genes.size()), not_a_number);
            visit({sample, worker, values.data(), values.size(), &genes, n_genes() - genes.size()});
            return;
        }
        std::vector<double> all(n_genes());
        all.resize(length(), not_a_number);
        for (std::size_t k = 0; k < genes.size(); ++k) all[genes[k]] = values[k];
        visit({sample, worker, all.data(), all.size()});
    });
}

void Source::copy_dense(std::size_t begin, std::size_t end, double* out, std::size_t stride) const {
    const MatrixView matrix = dense_;
    const std::size_t n = n_genes();
    if (matrix.gene_stride == 1 && n == matrix.n_genes) {
        std::copy_n(matrix.data + (static_cast<std::ptrdiff_t>(begin) * matrix.sample_stride), n, out);
        return;
    }
    if (matrix.sample_stride == 1 && n == matrix.n_genes && end - begin == kernels::transposed_width) {
        kernels::select<kernels::ColumnKernels>().transpose(matrix.data + begin, matrix.gene_stride, n, out, stride);
        return;
    }
    constexpr std::size_t ahead = 24;  // the processor does not foresee strides that cross pages
    for (std::size_t gene = 0; gene < n; ++gene) {
        const double* const later =
            matrix.data + (static_cast<std::ptrdiff_t>(rows_[std::min(gene + ahead, n - 1)]) * matrix.gene_stride);
        __builtin_prefetch(later + (static_cast<std::ptrdiff_t>(begin) * matrix.sample_stride));
        __builtin_prefetch(later + (static_cast<std::ptrdiff_t>(end - 1) * matrix.sample_stride));
        const std::size_t row = rows_[gene];
        for (std::size_t sample = begin; sample < end; ++sample) {
            out[((sample - begin) * stride) + gene] = matrix(row, sample);
        }
    }
}

void Source::copy_sparse(std::size_t sample, std::vector<double>& values, std::vector<std::uint32_t>& genes) const {
    const std::int64_t begin = sparse_.sample_starts[sample];
    const std::int64_t end = sparse_.sample_starts[sample + 1];
    require_valid_genes(sparse_, sample);
    values.assign(sparse_.values + begin, sparse_.values + end);
    genes.assign(sparse_.genes + begin, sparse_.genes + end);
    const bool all_rows = n_genes() == n_rows_;
    if (all_rows && count_zeros(values.data(), values.size()) == 0) return;

    std::size_t n_listed = 0;
    auto kept = rows_.begin();
    for (std::size_t k = 0; k < genes.size(); ++k) {
        const std::size_t row = genes[k];
        if (!all_rows) {
            kept = std::lower_bound(kept, rows_.end(), row);
            if (kept == rows_.end() || *kept != row) continue;
        }
        values[n_listed] = values[k];
        genes[n_listed] = static_cast<std::uint32_t>(all_rows ? row : kept - rows_.begin());
        n_listed += static_cast<std::size_t>(values[k] != 0);
    }
    values.resize(n_listed);
    genes.resize(n_listed);
}

}  // namespace genetile::centralization
