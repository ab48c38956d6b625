#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

namespace genetile::kernels {

/// The right factor of a product is stored in panels of this many rows, and the result's rows are padded to match.
constexpr std::size_t panel_width = 32;

/// The product of each left row with each right row. A row is a scale times 16-bit integers, two to a word.
struct Product {
    const std::int32_t* left;  ///< `n_rows` x `n_words`.
    const float* left_scales;
    const std::int32_t* panels;  ///< `n_panels` blocks of `n_words` x `panel_width`.
    const float* right_scales;
    float* result;  ///< `n_rows` x `n_panels * panel_width`, without gaps.
    std::size_t n_rows;
    std::size_t n_words;
    std::size_t n_panels;
};

/// Adds some rows of a table to a sum, in their order.
struct RowSum {
    float* sum;
    const float* table;
    std::size_t n_columns;
    const std::uint32_t* rows;
    const float* weights;  ///< Null if all are 1.
    std::size_t n_rows;
};

struct ProductKernels {
    void (*multiply)(const Product&);
    /// Writes a row as `Product` takes it, and returns its scale.
    float (*quantize)(const float* values, std::size_t length, std::int32_t* words);
    float (*dot)(const float* a, const float* b, std::size_t length);
    void (*add_scaled)(float* sum, const float* values, float weight, std::size_t length);
    void (*add_rows)(const RowSum&);
    void (*add_to_rows)(float* table, std::size_t n_columns, const float* values, float scale,
                        const std::uint32_t* rows, const float* weights, std::size_t n_rows);

    static ProductKernels built_for(Baseline);
    static ProductKernels built_for(Avx2);
    static ProductKernels built_for(Avx512);
};

}  // namespace genetile::kernels
