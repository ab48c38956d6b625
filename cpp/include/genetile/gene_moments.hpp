#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"

namespace genetile {

/// A running mean and sum of squared deviations. Missing values are passed over.
class Moments {
public:
    void add(double value, double times = 1) {
        if (std::isnan(value)) return;
        if (count_ == 0) origin_ = value;
        const double deviation = value - origin_;
        count_ += times;
        sum_ += times * deviation;
        squares_ += times * deviation * deviation;
    }

    [[nodiscard]] double count() const { return count_; }
    [[nodiscard]] double mean() const { return count_ > 0 ? origin_ + sum_ / count_ : 0; }
    [[nodiscard]] double squares() const { return count_ > 0 ? std::max(squares_ - sum_ / count_ * sum_, 0.0) : 0; }
    [[nodiscard]] double sd() const { return count_ > 1 ? std::sqrt(squares() / (count_ - 1)) : 0; }

private:
    // Sums about the first value do not cancel as those about 0 would, and unlike Welford's they need no division.
    double origin_ = 0;
    double count_ = 0;
    double sum_ = 0;
    double squares_ = 0;
};

/// The moments of each gene. They are the same for a sparse matrix as for the dense one.
std::vector<Moments> gene_moments(const AnyMatrixView& matrix, const Execution& execution = {});

}  // namespace genetile
