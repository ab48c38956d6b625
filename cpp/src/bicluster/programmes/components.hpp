#pragma once

#include <vector>

#include "bicluster/programmes/standardized.hpp"

namespace genetile::search {

/// The leading principal components of the pool, which is the first rows of `z`.
struct Components {
    std::size_t n_pooled = 0;
    Table axes;                    ///< Samples x components, orthonormal.
    std::vector<float> variances;  ///< The pool's sum of squares along each axis, largest first.
    Table loadings;                ///< All genes x components: `z` times the axes.

    TableView pool_loadings() const { return {loadings, n_pooled}; }
};

Components principal_components(const Standardized& z, std::size_t most, const Execution& execution);

/// The loadings, each divided by the root of its component's variance plus the median variance, and each gene's at unit
/// length. Genes no longer correlate through the broad structure that nearly all of them share, and the ridge keeps
/// noise from being blown up.
Table whiten(const Components& components);

}  // namespace genetile::search
