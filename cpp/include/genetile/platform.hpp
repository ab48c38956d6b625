#pragma once

// Samples that were measured in another way than the fitted ones. Both matrices hold log values of the same genes.

#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

/// How far the typical gene's mean in the `fresh` samples is from that in the `fitted` ones, in standard deviations of
/// the latter. It is about 0.7 for one sample like the fitted ones, and less for many. NaN if no shared gene varies.
double platform_distance(const AnyMatrixView& fresh, const AnyMatrixView& fitted, const Execution& execution = {});

/// Writes the `fresh` values, each gene's contiguous, with the gene's mean and standard deviation in the `fitted`
/// samples. That assumes a like mix of samples in both. A gene that does not vary in the fresh ones becomes missing.
void match_platform(const MatrixView& fresh, const AnyMatrixView& fitted, double* out, const Execution& execution = {});

}  // namespace genetile
