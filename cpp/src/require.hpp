#pragma once

#include <stdexcept>
#include <string>

#include "genetile/invalid_option.hpp"
#include "genetile/matrix.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// Rejects a caller's mistake.
inline void require(bool condition, const char* message) {
    if (!condition) throw std::invalid_argument(message);
}

inline void require_option(bool condition, const char* option, const char* problem) {
    if (!condition) throw InvalidOption(option, problem);
}

inline void require_not_empty(const MatrixView& matrix) {
    require(matrix.n_genes > 0 && matrix.n_samples > 0, "the matrix is empty");
    require(matrix.data != nullptr, "the matrix has no data pointer");
}

inline void require_searchable(const MatrixView& matrix) {
    require_not_empty(matrix);
    if (matrix.n_genes <= max_searched_cells / matrix.n_samples) return;
    throw std::invalid_argument("a matrix of " + std::to_string(matrix.n_genes) + " genes x " +
                                std::to_string(matrix.n_samples) + " samples is over the limit of " +
                                std::to_string(max_searched_cells) + " cells");
}

[[noreturn]] inline void reject_infinite_cell(std::size_t gene, std::size_t sample) {
    throw std::invalid_argument("the value of gene " + std::to_string(gene) + " in sample " + std::to_string(sample) +
                                " is infinite; use NaN for a missing value");
}

}  // namespace genetile
