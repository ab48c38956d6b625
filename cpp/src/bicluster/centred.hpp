#pragma once

#include <cstddef>
#include <vector>

#include "bicluster/sparse_rows.hpp"
#include "common/table.hpp"

namespace genetile::search {

/// The genes that vary, with their means, in a common unit that single precision can hold.
struct Centred {
    /// The values less their gene's mean, and NaN where one is missing. Empty if the matrix is mostly zero.
    Table dense;
    /// Otherwise the values themselves, since centring would fill the zeros. A missing one is its gene's mean.
    SparseRows sparse;
    std::vector<Index> genes;
    std::vector<double> levels;
    double unit = 1;
    /// Of the whole matrix, with those that do not vary.
    std::size_t n_genes = 0;
    std::size_t n_samples = 0;

    bool is_sparse() const { return sparse.n_rows() > 0; }
    Row operator[](std::size_t row) const { return is_sparse() ? sparse[row] : Row{dense[row], nullptr, n_samples}; }

    /// Takes the cells of the tile for missing.
    void hide(const Tile& tile);
};

Centred centre(const MatrixView& matrix, const Execution& execution);
Centred centre(SparseRows rows, const Execution& execution);

}  // namespace genetile::search
