#pragma once

#include <vector>

#include "bicluster/programmes/standardized.hpp"

namespace genetile::search {

/// The genes in strata of a like level, and what each gene borrows from its stratum. Genes are rows of the `Centred`,
/// and a gene's length is the root of its sum of squares.
class Strata {
public:
    explicit Strata(const Centred& centred);

    const std::vector<Index>& by_level() const { return by_level_; }

    /// A shallow sample has more genes at their floor, whatever its factor. Given each gene's product with the samples'
    /// depths, returns the product that is usual in its stratum. Only that is taken out: the rest could be biology.
    std::vector<float> usual_trends(const std::vector<float>& products, const std::vector<float>& lengths) const;

    /// Fills in the order, the scales and the lengths of the rows.
    void moderate(const std::vector<float>& lengths, const Members& wanted, Standardized& rows) const;

private:
    std::vector<float> medians(const std::vector<float>& values, std::size_t n_zeros) const;

    std::size_t n_constant_;
    std::size_t n_samples_;
    std::vector<Index> by_level_;
};

/// The median of the values that are not NaN, and of so many more that are 0.
float median_with_zeros(std::vector<float> values, std::size_t n_zeros);

/// Centres each sample's number of detected genes, at unit length. Returns false if these are all equal.
bool standardize_depths(std::vector<float>& depths);

}  // namespace genetile::search
