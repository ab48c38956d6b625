#pragma once

// Successive halving: every seed has a first round, and ever fewer of the best have the later ones.

#include <vector>

#include "bicluster/blocks/seeds.hpp"
#include "bicluster/blocks/workers.hpp"

namespace genetile::search::blocks {

/// The merits of the seeds in [begin, end) after the first round.
std::vector<float> first_merits(const Seeds& seeds, std::size_t begin, std::size_t end, Workers& workers);

/// The cores that last all rounds, best first. The best `n_survivors` seeds go on from the first round, not counting
/// those that lead into one of `blocks`, or to a better seed's core. A seed that need not be tried again has its merit
/// set to NaN.
std::vector<Core> best_cores(const Seeds& seeds, std::vector<float>& merits, std::size_t n_survivors,
                             const std::vector<Outline>& blocks, Workers& workers);

}  // namespace genetile::search::blocks
