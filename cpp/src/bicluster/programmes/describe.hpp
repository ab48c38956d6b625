#pragma once

#include <vector>

#include "bicluster/programmes/selection.hpp"

namespace genetile::search {

/// Settles each programme's genes among all, in the pool or not, and gives it as a bicluster of the matrix. A gene goes
/// to the one group that explains it best, unless a module has taken it.
std::vector<Bicluster> describe(std::vector<Programme> programmes, const Centred& centred, const Standardized& z,
                                const Table& whitened, Model model, const Execution& execution);

}  // namespace genetile::search
