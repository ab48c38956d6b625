#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "common/nonzeros.hpp"

namespace genetile::search {

/// Bounded, so that sums of squares stay within single precision.
inline float as_single(double value) {
    constexpr double largest = 1e12;
    return static_cast<float>(std::clamp(value, -largest, largest));
}

/// A gene's values. Those that are not stored are 0.
struct Row {
    const float* values;
    /// Ascending. Null if every sample's value is stored.
    const Index* samples;
    std::size_t size;

    /// Splits off the first `count` values of a sparse row.
    Row take(std::size_t count) {
        const Row first{values, samples, count};
        *this = {values + count, samples + count, size - count};
        return first;
    }

    /// The processor cannot foresee reads that take turns among many rows.
    void prefetch() const {
        constexpr std::size_t per_line = 16;
        for (std::size_t k = 0; k < std::min(size, 4 * per_line); k += per_line) {
            __builtin_prefetch(values + k);
            __builtin_prefetch(samples + k);
        }
    }
};

struct SparseRows : ByGene<float> {
    std::size_t n_samples = 0;
    /// The values are in this unit, so that single precision can hold them.
    double unit = 1;

    std::size_t n_rows() const { return starts.size() - 1; }
    Row operator[](std::size_t row) const {
        return {values.data() + starts[row], samples.data() + starts[row], starts[row + 1] - starts[row]};
    }
};

/// The rows, if most values of the detected genes are 0, or the matrix is too large to be dense. The values decide,
/// and not how they came, so that sparse and dense input give one result.
std::optional<SparseRows> if_mostly_zero(const AnyMatrixView& matrix, const Execution& execution);

/// Keeps these genes and samples, which ascend.
void keep(SparseRows& rows, const std::vector<Index>& genes, const std::vector<Index>& samples);

}  // namespace genetile::search
