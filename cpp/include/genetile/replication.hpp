#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/signature.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

/// Correlations over fewer samples are not tested.
constexpr std::size_t least_replication_samples = 5;

struct ReplicationOptions {
    /// How many sets of random genes each signature is compared with.
    std::size_t n_draws = 200;
    std::uint64_t seed = 0;
};

/// The figures are NaN where there are too few samples, or fewer than two of the genes vary.
struct Replication {
    /// The mean correlation between two of the genes, with those turned over that the signature has going down.
    double correlation = std::numeric_limits<double>::quiet_NaN();
    /// The same for random genes of like level and spread.
    double random_correlation = std::numeric_limits<double>::quiet_NaN();
    double z_score = std::numeric_limits<double>::quiet_NaN();
    /// Twice the chance that random genes correlate as strongly, and at most 1.
    double p_value = std::numeric_limits<double>::quiet_NaN();
};

/// Tests whether each signature's genes move together in other samples. The matrix holds their log values, on any
/// platform, for all genes: the random ones are drawn from it.
std::vector<Replication> test_replication(const AnyMatrixView& matrix, const Signatures& signatures,
                                          const ReplicationOptions& options = {}, const Execution& execution = {});

}  // namespace genetile
