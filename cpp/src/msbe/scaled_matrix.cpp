#include "msbe/scaled_matrix.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>

#include "genetile/msbe.hpp"
#include "kernels/distance.hpp"
#include "msbe/cell_loop.hpp"
#include "msbe/sampling.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

double unit_scale(const MatrixView& matrix, const Execution& execution) {
    std::vector<double> largest(worker_count(matrix.n_genes, execution));
    for_each_cell(matrix.n_genes, matrix.n_samples, execution,
                  [&](std::size_t gene, std::size_t sample, unsigned worker) {
                      const double size = std::abs(matrix(gene, sample));
                      if (!(size > largest[worker])) return;
                      if (std::isinf(size)) reject_infinite_cell(gene, sample);
                      largest[worker] = size;
                  });
    int exponent = 0;
    std::frexp(*std::max_element(largest.begin(), largest.end()), &exponent);
    return std::ldexp(1.0, -std::max(exponent, std::numeric_limits<double>::min_exponent));
}

}  // namespace

ScaledMatrix::ScaledMatrix(const MatrixView& matrix, const Execution& execution)
    : n_genes_(matrix.n_genes), n_samples_(matrix.n_samples) {
    require_searchable(matrix);
    const double scale = unit_scale(matrix, execution);
    values_.resize(n_genes_ * (n_samples_ + 1) + kernels::overread);
    for_each_cell(matrix.n_genes, matrix.n_samples, execution, [&](std::size_t gene, std::size_t sample, unsigned) {
        values_[sample * n_genes_ + gene] = matrix(gene, sample) * scale;
    });
    const double typical = typical_size(n_genes_ * n_samples_, [&](std::size_t cell) { return values_[cell]; });
    rounding_error_ = 4 * std::numeric_limits<double>::epsilon() * typical;
}

Similarity::Similarity(const ScaledMatrix& scaled, const Reference& reference, const SimilarityOptions& options)
    : scaled_(scaled),
      shifts_(scaled.shifts(reference.sample)),
      gene_(reference.gene),
      threshold_(std::max(reference.threshold, std::numeric_limits<double>::denorm_min())),
      beta_(options.beta),
      sign_(sign_of(options.direction)) {}

void validate(const SimilarityOptions& options) {
    require_option(options.alpha >= 1e-9 && options.alpha <= 1e9, "alpha", "must be positive, from 1e-9 to 1e9");
    require_option(options.beta >= 0 && options.beta <= 1e9, "beta", "must be from 0 to 1e9");
}

}  // namespace genetile
