#include <algorithm>
#include <cmath>

#include "centralize/source.hpp"
#include "common/nonzeros.hpp"
#include "genetile/centralize.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr std::string_view phase = "normalizing";

/// Writes `correct(value, sample)` for each cell, in the order in which the matrix lies in memory.
template <typename Correct>
void write_corrected(const MatrixView& matrix, double* out, const Execution& execution, const Correct& correct) {
    const bool by_sample = matrix.gene_stride == 1;
    const std::size_t n_lines = by_sample ? matrix.n_samples : matrix.n_genes;
    const std::size_t length = by_sample ? matrix.n_genes : matrix.n_samples;
    const std::size_t block =
        (std::size_t{1} << 18U) / length + 1;  // a huge page of output, for one thread to fault in
    parallel_for((n_lines + block - 1) / block, execution, phase, [&](std::size_t task, unsigned) {
        for (std::size_t line = task * block; line < std::min(n_lines, (task + 1) * block); ++line) {
            double* const target = out + (line * length);
            if (by_sample) {
                for (std::size_t gene = 0; gene < length; ++gene) target[gene] = correct(matrix(gene, line), line);
            } else {
                for (std::size_t k = 0; k < length; ++k) target[k] = correct(matrix(line, k), k);
            }
        }
    });
}

}  // namespace

void normalize(const MatrixView& matrix, const std::vector<double>& factors, Scale scale, double* out,
               const Execution& execution) {
    require_not_empty(matrix);
    centralization::require_factors(factors, matrix.n_samples);
    if (!is_logarithmic(scale)) {
        write_corrected(matrix, out, execution,
                        [&](double value, std::size_t sample) { return value / factors[sample]; });
        return;
    }
    std::vector<double> shifts(factors.size());
    std::transform(factors.begin(), factors.end(), shifts.begin(),
                   [&](double factor) { return std::log2(factor) / log2_of_base(scale); });
    write_corrected(matrix, out, execution, [&](double value, std::size_t sample) { return value - shifts[sample]; });
}

void normalize(const SparseMatrixView& matrix, const std::vector<double>& factors, Scale scale, double* out,
               const Execution& execution) {
    require_valid_offsets(matrix);
    centralization::require_factors(factors, matrix.n_samples);
    require(!is_logarithmic(scale), "normalizing logarithms moves the zeros, so it needs a dense matrix");
    parallel_for(matrix.n_samples, execution, phase, [&](std::size_t sample, unsigned) {
        for (std::int64_t k = matrix.sample_starts[sample]; k < matrix.sample_starts[sample + 1]; ++k) {
            out[k] = matrix.values[k] / factors[sample];
        }
    });
}

}  // namespace genetile
