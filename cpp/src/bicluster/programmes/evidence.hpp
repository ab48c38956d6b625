#pragma once

#include <vector>

#include "bicluster/programmes/ranks.hpp"
#include "bicluster/programmes/standardized.hpp"

namespace genetile::search {

/// Tests programmes against the null hypothesis that each gene's values could have come in any order, and against the
/// programmes accepted so far. Genes are rows of `z`.
class ProgrammeTest {
public:
    ProgrammeTest(const Centred& centred, const Standardized& z) : centred_(centred), z_(z), ranks_(z.n_genes()) {}

    /// Minus the log of a p-value that allows for every set of genes and samples that could have been tried.
    /// The profile is that of the genes.
    double evidence(const Members& genes, const std::vector<float>& profile, const Members& high);

    /// Later programmes have to show what this profile does not explain.
    void accept(std::vector<float> profile) { accepted_.push_back(std::move(profile)); }

private:
    double step_evidence(const Members& genes, const Members& high, const std::vector<float>& nearest);
    double correlation_evidence(const Members& genes, const std::vector<float>& nearest);
    const Ranks& ranks_of(Index gene);

    const Centred& centred_;
    const Standardized& z_;
    std::vector<std::vector<float>> accepted_;
    /// Of the genes tested so far. Most are tested often.
    std::vector<Ranks> ranks_;
};

}  // namespace genetile::search
