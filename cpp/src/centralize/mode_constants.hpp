#pragma once

// The tuning of the default estimator. The values were chosen on simulated counts and on the thinned real tables of
// docs/centralization-method.md. Those that shape the window itself stand in kernels/mode_step.cpp.

#include <cstddef>

namespace genetile::centralization::tuning {

// The windows. A width is the window's variance, as a multiple of a gene's.

/// 2.4 SD: nearly as precise as maximum likelihood, yet blind to outliers.
inline constexpr float broad_width = 6;
/// 0.74 SD: a narrower window would gain less in bias than it loses in precision.
inline constexpr float sharp_width = 0.55F;
/// Regulation hides in the noise of low counts, so the sharp fit discounts them further than their variance asks.
inline constexpr float sharp_low_count_cost = 6;

// How many genes and pairs each stage reads.

/// Most of the way is found on a few of the genes.
inline constexpr std::size_t n_warm_up_genes = 1200;
/// Beyond this, the sharp fit's error is mostly bias, which more genes do not lessen.
inline constexpr std::size_t n_sharp_genes = 7000;
/// A gene's discord is averaged over one pair per sample, within these limits. More would tell the genes apart no
/// better.
struct PairCount {
    std::size_t least;
    std::size_t most;
};
inline constexpr PairCount sharp_discord_pairs{100, 1000};
/// The broad fit's weights are gentle, and need fewer.
inline constexpr PairCount broad_discord_pairs{20, 200};

// Pools of rare genes.

/// Fewer samples take little time in any case.
inline constexpr std::size_t least_pooled_samples = 1000;
/// The share of the counts that are not 0. Above it, too few genes are rare to repay the search for them.
inline constexpr double greatest_pooled_density = 0.25;
/// A gene stays by itself if its mean count reaches this, or if it is among that many of the highest.
inline constexpr double common_count = 1;
inline constexpr std::size_t n_common_genes = 500;
/// A pool's mean count. Counting noise still outweighs the dispersion, so it weighs nearly as much as its genes would.
inline constexpr double pooled_count = 6;
/// A pool mixes regulated genes with the others, and averages their dispersion away. So its weight by level, which the
/// sharp fit and the dispersions go by, is just enough to link a sample that has no common gene.
inline constexpr float pool_weight = 0.002F;

// When a stage stops.

struct Stage {
    int max_rounds;
    double tolerance;  ///< Of the last step, in standard errors. Newton's next step would be far smaller.
};
/// Only has to find the dispersions, and a start.
inline constexpr Stage broad_warm_up{30, 2};
/// Has to walk all the way from a biased start, in short steps.
inline constexpr Stage sharp_warm_up{15, 0.5};
/// The broad score is almost linear, so one step is nearly exact.
inline constexpr Stage broad_finish{5, 30};
inline constexpr Stage sharp_finish{6, 2};
/// Between tissues the sharp fit creeps, since the genes' weights follow the factors. Where a round reads at most
/// `affordable_differences` (genes x pairs), which takes a few milliseconds, it runs to the end, and on all genes.
inline constexpr Stage thorough_finish{10, 0.25};
inline constexpr std::size_t affordable_differences = 5'000'000;
/// The dispersions must change by less than this share of the tolerance.
inline constexpr double dispersion_tolerance = 0.25;
/// In log2. Among many samples, one that is still far off would not show in the mean step.
inline constexpr double farthest_final_step = 0.5;

// Newton steps. Dispersions are variances of one value's natural log, beyond counting noise.

/// Typical of biological replicates.
inline constexpr float first_dispersion = 0.1F;
/// Keeps exact data from dividing by 0.
inline constexpr double least_dispersion = 1e-6;
/// Differences lie within ±2, so they cannot show more.
inline constexpr double greatest_dispersion = 2;
/// The most that a dispersion falls and rises in a round, since its estimate holds only near the present window.
inline constexpr double dispersion_fall = 0.2;
inline constexpr double dispersion_rise = 4;
/// Changes of dispersions below this do not count against stopping.
inline constexpr double negligible_dispersion = 1e-3;
/// The window has shorter tails than a normal curve, and so hides about this much more of the variance.
inline constexpr double window_shortfall = 0.2;
/// On the flank of a peak the score is flat. Its slope is taken to be at least this share of the weight.
inline constexpr double least_slope = 0.25;
/// A step may exceed that to the window's mean, which is always safe, only up to this share of the genes' SD...
inline constexpr double step_in_spreads = 0.3;
/// ...to whose variance this is added, so that exact data still move.
inline constexpr double least_step_variance = 0.02;
/// In natural log. Beyond it, a difference says little about the log ratio.
inline constexpr double longest_step = 1;

// Weights by level.

/// More samples would tell the levels no better.
inline constexpr std::size_t n_level_samples = 250;
/// For a gene that only the other samples have. It may be all that links them.
inline constexpr float unseen_weight = 1e-4F;
/// A gene's level is at least this share of its mean, so that one seen in few samples still counts.
inline constexpr float least_resting_share = 0.1F;
/// Half the weight goes to this share of a typical read's level, or to the given quantile of the levels if lower.
inline constexpr double half_weight_share = 0.2;
inline constexpr double half_weight_quantile = 0.8;
/// Levels are capped at this quantile, so that a few enormous genes do not set the typical one.
inline constexpr double level_cap_quantile = 0.99;
/// Intensities have no depth to be free of, and only the genes near the background need holding back.
inline constexpr float half_weight_without_counts = 0.2F;

// Weights by discord.

/// The sharp fit keeps this share of the weight: just under half, which unchanged genes can be assumed to hold.
inline constexpr double steady_share = 0.45;
/// Few samples say little about a gene. Its discord is drawn to the threshold as if by this many further samples.
inline constexpr float sharp_prior_samples = 3;
inline constexpr float broad_prior_samples = 10;
/// The broad fit lowers a gene's weight only beyond this multiple of the threshold, where chance seldom takes it.
inline constexpr float usual_discord = 1.3F;
/// With up to this many samples, low counts give too few distinct discords to be taken at face value.
inline constexpr std::size_t most_lumpy_samples = 3;
inline constexpr float lumpiness = 2;
/// Steps are lengthened to make up for the gene weights' feedback, but by no more than 1 / (1 - this).
inline constexpr double greatest_feedback = 0.6;

// The choice between the fits. A sample's score is the square of the gap between them, in standard errors.

/// In log2. On real data the two fits always differ a little, and that is no sign of one-sided regulation.
inline constexpr double negligible_gap = 0.008;
/// Chance seldom takes a single score past this (3.6 SD)...
inline constexpr double single_score_limit = 13;
/// ...or their mean, a chi-square over its degrees of freedom, this many SD above 1...
inline constexpr double mean_score_deviations = 3;
/// ...plus this over the freedom squared, for the long tail of a chi-square with few.
inline constexpr double mean_score_tail = 8;
/// One odd sample must not decide for hundreds.
inline constexpr double greatest_score = 200;
/// Beyond this trust in the sharp fit, the broad one hardly counts, and is not finished.
inline constexpr double decisive_trust = 0.98;

// Doubt about which genes are unchanged.

/// Counts fall back halfway to the library size where a pair's variance x dispersion^2 / overlap^4 reaches this. The
/// dispersion is high when no group of genes agrees, and the overlap low when the samples have different genes.
inline constexpr double weak_evidence = 0.015;
/// Genes that are switched on raise the window's dispersion, though the rest agree. So it counts only up to this
/// multiple of the dispersion of the genes that are detected in both samples.
inline constexpr double shared_dispersion_margin = 1.5;
/// In that dispersion, a gene weighs a quarter where its counting variance is this, so that low counts hardly tell.
inline constexpr double telling_noise = 1.0 / 3;
/// That dispersion is averaged over about this many of the pairs that would be moved by more than the given weight.
inline constexpr std::size_t n_doubtful_pairs = 500;
inline constexpr double negligible_weakness = 0.02;
/// Of a few shared genes, two or three agree by chance at some distant ratio, with no dispersion to give them away. So
/// (1 - overlap) x (this / shared genes)^4 x gap^2 adds to the weakness, with the gap to the library size in log2.
inline constexpr double few_shared_genes = 18;
/// Of the bias that the estimate took out, the share that may remain is SD^3 x (`remaining_bias` +
/// `remaining_bias_of_few` / (samples - 1)^1.5), where SD is that of a gene's natural log ratio, up to 1. Regulation
/// passes for noise when genes are noisy, and more so when samples are few. Fitted to the coverage in simulations.
inline constexpr double remaining_bias = 0.15;
inline constexpr double remaining_bias_of_few = 8;
/// With two noisy samples, more bias can remain than was taken out.
inline constexpr double greatest_remaining_share = 2;
/// If each step is a share of the last, errors are 1 / (1 - share) times what one step shows. The share is judged from
/// two small steps, so it is capped.
inline constexpr double greatest_persistence = 0.5;

}  // namespace genetile::centralization::tuning
