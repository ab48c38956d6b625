#pragma once

#include <vector>

#include "genetile/centralize.hpp"
#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// Wherever the gene had this value before the normalization, it has this log value after it.
struct Tie {
    Index gene = 0;
    double value = 0;
    double log_value = 0;
};

/// Makes floors, ceilings and imputed values equal again, at their mean, and returns the ties that changed anything.
///
/// Such a value is the same in every sample. Divided by the factors it takes on their profile, which all such genes
/// then share. It is the least or greatest value of the whole matrix if several genes have it, or else a gene's least,
/// greatest or commonest value, repeated more often than rounding explains. In a matrix of whole counts only the first
/// kind is sought.
///
/// `logs` is what `log_transform` wrote for the normalized `original`.
std::vector<Tie> restore_ties(const AnyMatrixView& original, Scale scale, double* logs,
                              const Execution& execution = {});

/// Gives new samples the ties of the fitted ones. The zeros of a sparse matrix are left as they are.
void apply_ties(const AnyMatrixView& original, const std::vector<Tie>& ties, double* logs,
                const Execution& execution = {});

}  // namespace genetile
