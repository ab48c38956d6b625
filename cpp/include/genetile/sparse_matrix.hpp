#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

#include "genetile/matrix.hpp"

namespace genetile {

/// A genes x samples matrix in compressed sparse column form, which the caller owns. Absent cells are zeros.
struct SparseMatrixView {
    const double* values = nullptr;
    const std::int32_t* genes = nullptr;          ///< One per value, strictly ascending within a sample.
    const std::int64_t* sample_starts = nullptr;  ///< `n_samples + 1` offsets into both, from 0.
    std::size_t n_genes = 0;
    std::size_t n_samples = 0;
};

/// Either kind of matrix.
using AnyMatrixView = std::variant<MatrixView, SparseMatrixView>;

}  // namespace genetile
