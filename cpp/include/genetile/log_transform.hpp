#pragma once

#include <cstddef>

#include "genetile/centralize.hpp"
#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

/// The way from normalized values to the log2 scale on which biclusters are sought. Logs are converted to base 2, and
/// counts become `log2(1 + x)`.
///
/// One increasing function serves every cell, so a zero has the same value in every sample. A pseudocount added before
/// the division by the factors would instead give all silent genes one profile, that of the factors.
struct LogTransform {
    Scale scale = Scale::linear;
    /// The `c` with which linear values become `log2((x + sqrt(x^2 + c^2)) / 2)`. If 0, they become `log2(x)`.
    double noise = 0;
    /// Under `log2(x)`, the least fitted value. It stands in for later ones that have no logarithm.
    double least = 0;
    /// How many of the fitted linear values were zero or negative.
    std::size_t n_undefined = 0;
    /// Whether `log2(c / 2)` is subtracted where `c` is not 0, so that a zero stays 0. It is, for a matrix that is
    /// sparse or mostly zero.
    bool anchored = false;
};

/// Whether a zero stays 0, as a sparse matrix with absent cells needs.
inline bool keeps_zeros(const LogTransform& transform) {
    return transform.scale != Scale::linear || (transform.noise > 0 && transform.anchored);
}

LogTransform fit_log_transform(const AnyMatrixView& normalized, Scale scale, const Execution& execution = {});

/// Writes the log2 values: of a dense matrix with each gene's contiguous, and of a sparse one a result for each stored
/// value. The samples may be the fitted ones, or new ones on their scale.
void log_transform(const AnyMatrixView& normalized, const LogTransform& transform, double* out,
                   const Execution& execution = {});

}  // namespace genetile
