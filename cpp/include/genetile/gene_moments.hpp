#pragma once

#include <cmath>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

/// Welford's running mean and sum of squared deviations. Missing values are passed over.
struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;

    void add(double value) {
        if (std::isnan(value)) return;
        const double deviation = value - mean;
        mean += deviation / ++count;
        squares += deviation * (value - mean);
    }

    void add_zeros(double n_zeros) {
        if (n_zeros == 0) return;
        const double share = count / (count + n_zeros);
        squares += mean * mean * share * n_zeros;
        mean *= share;
        count += n_zeros;
    }

    [[nodiscard]] double sd() const { return count > 1 ? std::sqrt(squares / (count - 1)) : 0; }
};

/// The moments of each gene. They are the same for a sparse matrix as for the dense one.
std::vector<Moments> gene_moments(const AnyMatrixView& matrix, const Execution& execution = {});

}  // namespace genetile
