#pragma once

// A programme is a set of genes that follow one profile over all samples. Groups, clusters and modules are its kinds.

#include <vector>

#include "bicluster/centred.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search {

/// The significant programmes that meet the options' filters, up to a few more than `max_biclusters`: the leading
/// groups, the clusters, the modules, and further groups, each kind best first.
std::vector<Bicluster> find_programmes(const Centred& centred, const BiclusterOptions& options,
                                       const Execution& execution);

}  // namespace genetile::search
