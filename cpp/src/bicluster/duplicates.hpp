#pragma once

// Genes and samples that were included more than once are searched once, as a copy is no evidence.
// Three or more equal lines of only a few distinct values are no copies, but a block of a noise-free table.

#include <vector>

#include "bicluster/sparse_rows.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search {

/// The distinct genes, or the distinct samples.
struct Distinct {
    /// Where each first stands in the matrix.
    std::vector<Index> firsts;
    /// For each line of the matrix, its position among the distinct ones.
    std::vector<Index> places;

    bool has_copies() const { return firsts.size() < places.size(); }
};

struct DistinctLines {
    Distinct genes;
    Distinct samples;
};

DistinctLines distinct_lines(const MatrixView& matrix, const Execution& execution);
DistinctLines distinct_lines(const SparseRows& rows, const Execution& execution);

/// Turns a bicluster of the distinct lines into one of the matrix, with every copy of its members.
void add_copies(Bicluster& found, const DistinctLines& lines);

}  // namespace genetile::search
