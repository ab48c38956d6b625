#pragma once

// What a fit gains over four backgrounds that are dearer to compute than the normal one, and harder to beat.

#include <vector>

#include "bicluster/blocks/fit.hpp"

namespace genetile::search::blocks {

/// Whether the genes agree in most samples, or are correlated in the other ones too.
bool is_programme(const Fit& fit, const Background& background);

/// The genes' noise in the other samples, from the median distance of each to its nearest neighbour among them. Classes
/// of samples do not inflate this, so a block that is no tighter is only genes that mark the same classes.
double noise_outside(const Fit& fit, const Background& background);

/// For each cell, gene by gene: the gain over the gene's own values in random order.
std::vector<double> gains_over_permutation(const Fit& fit, const Background& background);

/// The evidence if the genes agree by chance as often as they do elsewhere. Equal counts are equal after any scaling of
/// their sample, so genes with low counts agree exactly in many samples.
double evidence_over_ties(const Fit& fit, const Background& background);

/// The gain of the fit's cells over one profile that the genes follow in all samples, each with its own slope.
double gain_over_programme(const Fit& fit, const Background& background);

/// How much of the gain over the normal background goes when the samples are correlated as they are over all genes.
double gain_of_correlated_samples(const Fit& fit, const Background& background);

}  // namespace genetile::search::blocks
