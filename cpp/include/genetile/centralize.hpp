#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/matrix.hpp"
#include "genetile/solve_factors.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

enum class Scale : std::uint8_t {
    counts,  ///< Zero is a measurement. Negative values are refused.
    linear,  ///< Zero and negative values are below detection, and say nothing about a factor.
    log2,
    ln,
    log10,
};

constexpr bool is_logarithmic(Scale scale) { return scale != Scale::counts && scale != Scale::linear; }

/// What a logarithm on this scale is multiplied by to give base 2.
constexpr double log2_of_base(Scale scale) {
    if (scale == Scale::ln) return 1.4426950408889634;
    return scale == Scale::log10 ? 3.321928094887362 : 1;
}

/// How the centre of a pair's log ratios is found. All but `mode` are the paper's.
enum class Estimator : std::uint8_t {
    mode,  ///< Follows the genes that do not change, even if the others all change in one direction.
    median,
    mean,
    trimmed_mean,
    weighted_mean,  ///< Each gene weighs the geometric mean of its two values.
};

inline constexpr std::size_t all_partners = std::numeric_limits<std::size_t>::max();

/// A call beyond these limits is refused.
inline constexpr std::size_t max_centralized_genes = 10'000'000;
inline constexpr std::size_t max_sample_pairs = 5'000'000;

struct CentralizeOptions {
    Scale scale = Scale::linear;
    Estimator estimator = Estimator::mode;
    /// Values outside the bounds, on the input's scale, are left out of the estimate (Eq. 1).
    double lower_bound = -std::numeric_limits<double>::infinity();
    double upper_bound = std::numeric_limits<double>::infinity();
    /// The share that `trimmed_mean` drops from each end.
    double trim = 0.25;
    /// See `SolveFactorsOptions`.
    bool full_likelihood = false;
    /// Pairs that share fewer genes are left out. Unset: 10, or half a typical sample's genes if that is less;
    /// for the `mode` of counts, which learns from zeros too, 1.
    std::optional<std::size_t> min_shared_genes;
    /// How many others each sample is compared with, or `all_partners`. Unset: 6 to 24 for the `mode`; for the other
    /// estimators all, or 64 beyond 1000 samples.
    std::optional<std::size_t> partners;
    /// If not empty, only these rows are used.
    std::vector<std::size_t> control_genes;
};

/// Its `variance` is that of one gene's log2 ratio: for `mode`, of an unchanged gene's, beyond counting noise.
struct PairFit : PairRatio {
    std::uint32_t n_genes = 0;  ///< With a usable value in both. A count of 0 is not counted.
    double residual = 0;        ///< `log2_ratio` less the log2 ratio of the two factors.
};

struct SampleFit {
    std::size_t n_genes = 0;  ///< With a usable value.
    std::size_t n_pairs = 0;
    double spread = 0;      ///< Median over its pairs of the standard deviation of the log2 ratios.
    double misfit = 0;      ///< Median size of its pairs' residuals.
    bool poor_fit = false;  ///< It resembles no partner, or its factor is far less sure than the others.
};

struct Centralization {
    /// Divisors on the linear scale, whatever the input's scale.
    std::vector<double> factors;
    /// Of log2(factor), with the doubt about which genes are unchanged. NaN where there are too few genes to tell.
    std::vector<double> standard_errors;
    std::vector<SampleFit> samples;
    std::vector<PairFit> pairs;
    /// How much each gene was trusted, from 0 to 1, apart from its counting noise.
    std::vector<double> gene_weights;
};

/// Puts the samples (columns) on one scale. The factors have geometric mean 1, and do not depend on the order of the
/// genes or samples. Throws `UnlinkedSamples`, or `std::invalid_argument` for other faults of the input.
Centralization centralize(const AnyMatrixView& matrix, const CentralizeOptions& options = {},
                          const Execution& execution = {});

/// Finds factors for `fresh` samples on the scale of `fitted` ones, which have the same genes and keep their `factors`.
/// Each is placed by itself. In the pairs, `a` is a fresh sample and `b` a fitted one; `gene_weights` stays empty.
/// In an `UnlinkedSamples`, the fresh samples are numbered after the fitted ones.
Centralization place_samples(const AnyMatrixView& fresh, const AnyMatrixView& fitted,
                             const std::vector<double>& factors, const CentralizeOptions& options = {},
                             const Execution& execution = {});

/// Writes the matrix with the factors taken out: column-major if its `gene_stride` is 1, and otherwise row-major.
void normalize(const MatrixView& matrix, const std::vector<double>& factors, Scale scale, double* out,
               const Execution& execution = {});

/// Writes one result per stored value. Logarithms are refused, since their zeros would move.
void normalize(const SparseMatrixView& matrix, const std::vector<double>& factors, Scale scale, double* out,
               const Execution& execution = {});

}  // namespace genetile
