#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

namespace genetile::kernels {

/// Lines are processed, and so padded, in multiples of this.
constexpr std::size_t line_block = 32;

/// A gene's or a sample's part in the background, or with pointers that of each line.
template <typename Value>
struct Effects {
    Value level;
    Value inverse_spread;
    Value log_spread;
};

/// One member of a block, and its cells in every line that crosses it. When genes are fitted, the members are samples
/// and the lines are genes. When samples are fitted it is the other way round.
struct Member {
    const float* values;  ///< NaN where missing.
    Effects<float> effects;
    float shift;
    float weight;
};

/// What each line is free to choose in `value = shift + slope * weight + intercept`. The rest is 0.
enum class Freedom : std::uint8_t { none, intercept, slope, both };

/// What the fit gives for each line. The gain is the log likelihood ratio of its cells, block against background.
template <typename Values>
struct LineResults {
    Values slope;
    Values intercept;
    Values gain;
    Values n_inliers;
    Values n_outliers;
    Values squares;  ///< Of the inliers' residuals.
};

struct LineFit {
    const Member* members;
    std::size_t n_members;
    Effects<const float*> lines;
    std::size_t n_lines;
    Freedom freedom;
    unsigned n_reweightings;  ///< Rounds that discount outliers, each at the scale that the one before left.
    float variance;           ///< Of the block's noise.
    float outlying_square;    ///< The squared deviation, in SDs, from which a value is an outlier.
    float log_peak;           ///< log((1 - outlier share) / noise SD)
    float log_outlier_share;
    float usual_intercept;  ///< For `screen`, the centre of a standard normal prior on the intercept.
    LineResults<float*> results;
};

struct LineFitKernels {
    /// Fits every line by iteratively reweighted least squares, and sums the gains of its cells.
    void (*fit)(const LineFit&);
    /// The same in one pass, several times faster, with no allowance for outliers. Gives the coefficients, and a gain
    /// that is good for ranking. With `Freedom::intercept`, the lines' levels must be 0.
    void (*screen)(const LineFit&);

    static LineFitKernels built_for(Baseline);
    static LineFitKernels built_for(Avx2);
    static LineFitKernels built_for(Avx512);
};

}  // namespace genetile::kernels
