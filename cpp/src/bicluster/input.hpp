#pragma once

#include <vector>

#include "bicluster/centred.hpp"
#include "bicluster/duplicates.hpp"

namespace genetile::search {

/// The distinct lines of a matrix, in the forms that the two searches take.
struct Input {
    DistinctLines lines;
    Centred centred;
    /// The distinct genes that could be in a block, since they are seldom 0, and their values.
    std::vector<Index> block_genes;
    MatrixView block_matrix;
    /// What `block_matrix` refers to, unless that is the caller's matrix.
    std::vector<double> block_values;
};

Input prepare(const AnyMatrixView& matrix, const Execution& execution);

}  // namespace genetile::search
