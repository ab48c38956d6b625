#pragma once

#include <cstddef>
#include <vector>

#include "bicluster/programmes/profile.hpp"
#include "bicluster/sparse_rows.hpp"

namespace genetile::search {

/// A gene's mid-ranks, doubled and centred, so that they are whole numbers. A missing value is taken for 0.
class Ranks {
public:
    Ranks() = default;
    Ranks(const Row& row, std::size_t n_samples);

    bool empty() const { return n_samples_ == 0; }
    /// How many of the values differ from the commonest.
    std::size_t n_untied() const { return n_untied_; }
    /// Those of all samples, at unit length.
    std::vector<float> as_profile() const;
    /// Minus the log of the hypergeometric chance that so many of the gene's highest values lie in these samples.
    /// `is_high` is 1 for the `n_high` samples, and 0 for the others.
    double overlap_gain(const std::vector<float>& is_high, std::size_t n_high) const;

private:
    const Index* samples_ = nullptr;
    std::size_t n_samples_ = 0;
    std::size_t n_untied_ = 0;
    std::vector<float> of_stored_;
    float of_zero_ = 0;
};

}  // namespace genetile::search
