#pragma once

// Every chosen number of the block search. Noise is in units of the median gene's SD.

#include <cstddef>

#include "genetile/bicluster.hpp"

namespace genetile::search::blocks {

// The model.

/// A value this many SDs out is an outlier: it sets no level or spread, and one further out gains no more.
constexpr float outlying_deviation = 4;

/// No fit counts as tighter than this. Tables are commonly rounded to about this step.
constexpr float least_noise = 0.02F;

/// The share of a seed's cells that are taken to be there by chance. It is also how much more of a member's cells than
/// of the block's may be outliers, which keeps two blocks that overlap from growing into one, and the
/// share of a gene's cells that may be censored.
constexpr float stray_share = 0.25F;

/// Fits with more outliers are patchworks of tied counts, huge and dear to test.
constexpr float most_outlier_share = 1.0F / 3;

/// A block with more outliers may be the union of two that overlap, so the seeds within it are still followed.
constexpr float union_outlier_share = stray_share / 2;

/// Genes that agree in more than this share of the samples are a programme of the whole cohort, with a few outliers.
constexpr double most_sample_share = 0.6;

/// Genes with a higher mean correlation in the other samples are a programme of the whole cohort, and no block.
constexpr double most_correlation_outside = 0.3;

/// So many genes, evenly spaced, stand for all when the samples are described.
constexpr std::size_t n_typical_genes = 2048;

/// Likewise for a fit's genes, and for the samples, when the fit is compared with the other samples.
constexpr std::size_t n_typical_members = 144;

// Seeds from reference genes.

/// Their number is bounded, so that the time is linear in the cells.
constexpr std::size_t most_gene_seeds = 2000;
constexpr std::size_t least_gene_seeds = 200;

/// A gene has two signs, and two attempts with each nearly exhaust it.
constexpr std::size_t seeds_per_gene = 4;

/// A bound on seeds times samples. Among very many samples, a block that stands out has many good references.
constexpr std::size_t most_seeds_times_samples = 2'000'000;

/// Far fewer starts lead anywhere under `shift_scale`, so it gets this many times `most_gene_seeds`.
constexpr std::size_t shift_scale_factor = 4;

/// Once a block is found, up to this many times as many seeds again are worth their time.
constexpr std::size_t reserve_factor = 3;

/// A reference starts from so many of its most extreme samples.
constexpr std::size_t n_start_samples = 6;

/// A block inflates its genes' spread, so references are ranked as if each had so many more values of the usual spread.
constexpr float n_prior_samples = 20;

/// The noise that a seed assumes at first: loose enough for the noisiest blocks that can be told from chance.
constexpr float seed_noise = 0.7F;

// Seeds from tuples of samples.

/// They are planned to reach every exact block with one sample in so many. Their cost grows with this.
constexpr std::size_t samples_per_planned_sample = 20;

/// Over a quarter of the groups of samples have a tuple within a block of the planned size, so this many are enough.
constexpr std::size_t most_sample_groups = 24;

/// So fine that chance seldom puts more than five genes in one bin.
constexpr std::size_t bins_per_gene = 12;

/// Two genes agree in a sample if the profiles that they imply are this close: two SDs, at the least noise.
constexpr float agreement_tolerance = 3 * least_noise;

/// A tuple's genes are fitted only if they agree in this share of the planned samples.
constexpr float least_agreeing_share = 0.25F;

/// Among very many samples, tuples are ranked in a random part of them, which holds about this many of the planned
/// ones.
constexpr std::size_t least_planned_voters = 256;

// Growth.

/// A core's genes and samples: enough to stand out from chance, and few enough to lie within a small block.
constexpr std::size_t core_side = 12;

/// The rounds in which a core forms, and the most in which it is refined. Few seeds succeed later.
constexpr int n_rounds = 5;

/// One seed in so many goes on from the first round. With fewer, noisy blocks of ordinary values are lost.
constexpr std::size_t seeds_per_survivor = 2;

/// Each later round halves the survivors, down to this number.
constexpr std::size_t least_survivors = 24;

/// Refinement stops once this many cores have failed. They are tried best first, so the rest would fail too.
constexpr std::size_t most_failures = 10;

}  // namespace genetile::search::blocks
