#pragma once

#include <vector>

#include "bicluster/blocks/seeds.hpp"
#include "bicluster/blocks/workers.hpp"

namespace genetile::search::blocks {

/// A refined fit, tested on its own.
struct Candidate {
    Fit fit;
    Outline outline;
    std::vector<double> cell_gains;  ///< Over the genes' own values in random order.
    double price = 0;
    double evidence = 0;
};

/// The fits with more than `least_evidence` that the seeds lead to, given their merits after the first round.
std::vector<Candidate> find_candidates(const Seeds& seeds, std::vector<float> merits, double least_evidence,
                                       Workers& workers);

}  // namespace genetile::search::blocks
