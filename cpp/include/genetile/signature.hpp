#pragma once

#include <vector>

#include "genetile/execution.hpp"
#include "genetile/sparse_matrix.hpp"
#include "genetile/tile.hpp"

namespace genetile {

/// What it takes to score any sample for a bicluster. The vectors run along `genes`.
struct Signature {
    std::vector<Index> genes;
    /// The mean outside the bicluster's samples.
    std::vector<double> baselines;
    /// The mean inside less the baseline. 0 for a gene without values on both sides.
    std::vector<double> effects;
    /// The effect over the gene's standard deviation.
    std::vector<double> weights;
    /// The mean shift (see `Signatures`) of the other samples, and how much higher that of the bicluster's is.
    double shift_baseline = 0;
    double shift_effect = 0;

    /// This and the next two are empty, unless the samples stand out by how closely the genes follow one profile in
    /// them, and not by the genes' level. It is the gene's change for one standard deviation of that profile.
    std::vector<double> slopes;
    /// The mean distance of the gene's values from the profile, inside the bicluster's samples and outside.
    std::vector<double> misfits_inside;
    std::vector<double> misfits_outside;
};

/// A sample's shift is the median change of the reference genes from their means. It is what normalization leaves of a
/// difference in background or contrast, and every gene of a signature would add it up, so scores leave it out.
struct Signatures {
    std::vector<Signature> each;
    /// Genes that are in no tile, ascending. Empty if there are too few.
    std::vector<Index> reference_genes;
    std::vector<double> reference_means;
};

/// The signature of each tile. The matrix should be on a log scale.
Signatures fit_signatures(const AnyMatrixView& matrix, const std::vector<Tile>& tiles, const Execution& execution = {});

/// For a matrix that has only these of the fitted genes, which ascend. The others count as missing.
Signatures restricted_to(const Signatures& signatures, const std::vector<Index>& genes);

/// Signatures x samples, each signature's scores contiguous. A typical sample of the bicluster scores 1, and a typical
/// other sample 0. Sums are over the genes that have a value in the sample, and the score is NaN if too few have.
///
/// The score is `sum(weight * (value - baseline)) / sum(weight * effect)`, after the shifts. For a signature with
/// slopes, it is how far the sample's distance from the profile has come from the misfits outside to those inside.
std::vector<double> score_samples(const AnyMatrixView& matrix, const Signatures& signatures,
                                  const Execution& execution = {});

struct ScoredSignatures {
    Signatures signatures;
    std::vector<double> scores;
};

/// `fit_signatures`, and `score_samples` of the same matrix, in the time of the first.
ScoredSignatures fit_and_score(const AnyMatrixView& matrix, const std::vector<Tile>& tiles,
                               const Execution& execution = {});

/// Whether a sample with this score is assigned to the bicluster: it is nearer its samples than the others.
constexpr bool is_assigned(double score) { return score > 0.5; }

}  // namespace genetile
