#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"
#include "kernels/folds.hpp"

namespace genetile::kernels {

/// Both ends included.
struct Interval {
    double low;
    double high;
};

struct Extremes {
    Interval all;     ///< Of the values other than NaN.
    Interval inside;  ///< Of those within the bounds. Like `all`, it is empty (low > high) if there are none.
    std::size_t n_inside;
    std::size_t n_zeros;
};

struct Survey {
    Interval range;  ///< Of the values other than NaN.
    bool has_fraction;
};

inline constexpr std::size_t transposed_width = 8;

/// Prepares one sample for centralization. Every `n` is a multiple of `n_folds`.
struct ColumnKernels {
    Extremes (*extremes)(const double* values, std::size_t n, Interval bounds);
    /// Writes `n` rows of `transposed_width` values, `row_stride` apart, as columns that are `column_stride` apart.
    /// `n` may be any number.
    void (*transpose)(const double* rows, std::ptrdiff_t row_stride, std::size_t n, double* columns,
                      std::size_t column_stride);
    /// For any `n`.
    std::size_t (*count_zeros)(const double* values, std::size_t n);
    Survey (*survey)(const double* values, std::size_t n);
    /// Writes log2(value / top), or NaN for a value out of bounds. The bounds must be positive.
    void (*take_logs)(const double* values, std::size_t n, Interval bounds, double top, float* out);
    /// Writes (value - top) x scale, or NaN for a value out of bounds.
    void (*shift_logs)(const double* values, std::size_t n, Interval bounds, double top, double scale, float* out);
    /// Writes value / top, `zero` for a 0, and NaN for any other value out of bounds. Returns about the geometric mean
    /// of the quotients.
    float (*divide)(const double* values, std::size_t n, Interval bounds, double top, float zero, float* out);
    /// The same for logarithms: writes 2^((value - top) x scale).
    float (*undo_logs)(const double* values, std::size_t n, Interval bounds, double top, double scale, float* out);
    /// The sum in which no value counts for more than `cap`. It is taken in integers, and so is the same in any order.
    double (*capped_total)(const float* values, std::size_t n, float cap);
    /// Multiplies the values. What would lie beyond 2^±40 becomes NaN, so that squares fit a float; 0 stays.
    void (*rescale)(float* values, std::size_t n, float scale);
    /// For each value above `floor`, and each NaN if `with_missing`, adds `multiplier` times a positive code of the
    /// value to its gene's sum. `genes` is null if each gene has a value; otherwise `n` may be any number.
    void (*add_codes)(const float* values, const std::uint32_t* genes, std::size_t n, float floor, bool with_missing,
                      std::uint32_t multiplier, std::uint64_t* sums);
    /// Adds `share` times what each value exceeds its gene's floor by to the gene's sum. `genes` is as above.
    void (*add_excess)(const float* values, const std::uint32_t* genes, std::size_t n, const float* floors, float share,
                       float* sums);
    /// Writes the sum of each fold, taken in the order of its values. `n` may be any number.
    void (*sum_folds)(const float* values, std::size_t n, FoldSums& sums);
    /// Writes a bit per value, which is set if the value exceeds `floor`.
    void (*mark_above)(const float* values, std::size_t n, float floor, std::uint32_t* bits);
    /// Writes a bit for each byte, which is 0 or 1, and clears the bytes.
    void (*take_marks)(std::uint8_t* marks, std::size_t n, std::uint32_t* bits);
    std::size_t (*count_common_bits)(const std::uint32_t* a, const std::uint32_t* b, std::size_t n_words);

    static ColumnKernels built_for(Baseline);
    static ColumnKernels built_for(Avx2);
    static ColumnKernels built_for(Avx512);
};

}  // namespace genetile::kernels
