#pragma once

// A group is a set of samples, with the genes that are higher in it than elsewhere.

#include <vector>

#include "bicluster/programmes/components.hpp"
#include "bicluster/programmes/profile.hpp"

namespace genetile::search {

struct GeneFit {
    Index gene;
    float correlation;
    /// Less the price of naming the gene, so it may be negative.
    float gain;
};

struct Group {
    Members high;
    /// The genes that gain from the step, and those that could be members all the same.
    std::vector<GeneFit> fits;
    /// What the gains are multiplied by in the score: 1 for a sharp step on which genes are switched on.
    float weight = 0;
};

/// Correlations are taken through the components, so that their cost does not grow with the samples.
class GroupSearch {
public:
    /// `price` is what naming a gene costs.
    GroupSearch(const Standardized& z, const Components& components, double price, const Execution& execution);

    /// The groups that these sets of samples are, in their order, and those that they turn into when their markers
    /// split the samples anew.
    std::vector<Group> grow(std::vector<Members> seeds, unsigned n_refinements) const;

private:
    /// Completes a group from its step's correlations, and returns its markers' profile, or nothing if no gene gains.
    std::vector<float> fit(Group& group, const float* correlations) const;

    const Standardized& z_;
    const Components& components_;
    RowProducts loadings_;
    double price_;
    const Execution& execution_;
};

/// The degrees of freedom of a moderated correlation over so many samples.
double moderated_degrees(std::size_t n_samples);

}  // namespace genetile::search
