#pragma once

// Every tuning constant of the search for programmes. docs/bicluster-method.md gives the method.

#include <cstddef>

namespace genetile::search {

/// Genes are compared with others of a like level, in strata of this many. One bicluster seldom fills half of one.
constexpr std::size_t stratum_size = 500;
/// With fewer genes, a bicluster could pass for its samples' level or spread, so these are not corrected.
constexpr std::size_t least_genes_for_sample_effects = 50;
/// The weight of the stratum's variance in a gene's own, in degrees of freedom. It matters in small designs only.
constexpr double prior_degrees = 4;
/// Programmes are sought among this many of the most variable genes, which bounds the cost. Any gene can then join one.
constexpr std::size_t pool_size = 4096;
/// The principal components that are kept. Regulons are lost with half as many.
constexpr std::size_t most_components = 256;
/// Likewise where most values are 0. Later components of such counts are noise, which hides small modules.
constexpr std::size_t most_sparse_components = 64;

/// A seed is a reference gene and its nearest neighbours, this many in all. The gene of this rank also sets the bar for
/// joining a programme, so that a pair of twin probes cannot.
constexpr std::size_t seed_size = 4;
/// Several times the length of a usual list, as many seeds lead to the same programme.
constexpr std::size_t most_seeds = 1000;
/// A group's cost grows with the samples, so among very many only the tightest seeds start one. All start a module.
constexpr std::size_t most_group_seeds_times_samples = 10'000'000;
constexpr std::size_t least_group_seeds = 250;
/// Rounds of choosing genes for a profile, and a profile for the genes. More only lead seeds to the same few
/// programmes.
constexpr unsigned n_rounds = 2;
/// A member's correlation is at least this share of that of the gene that sets the bar.
constexpr float member_share = 0.6F;

/// The best genes of a group, which decide its samples. More would blur a small class into a broad gradient.
constexpr std::size_t n_markers = 30;
/// A gene counts for a new group by what it gains over this multiple of its best gain so far. At 1, slight variants of
/// a large group crowd out the small ones.
constexpr float gain_margin = 1.5F;
/// A group's score is multiplied by this power of the correlation between its markers' profile and its step, which
/// leaves a true class its score, and a gradient cut in two a sixth of it.
constexpr float sharpness_power = 8;
/// Genes that are off in a few samples mostly mirror others that are on in them, so their score is cut to this share.
constexpr float off_weight = 0.3F;
/// A programme's samples are those where its genes are high, unless these are over this share of all.
constexpr double most_on_share = 0.55;
/// So many groups lead the list, and as many clusters follow. In a large study neither kind runs out, and they would
/// bury the modules.
constexpr std::size_t n_leading = 10;
/// A group that keeps this share of its score, given all before it, stays among the leading ones even past that number.
constexpr float independent_share = 0.9F;

/// A programme is tested on its best genes, up to this many cells, though never on fewer genes than a group's markers.
/// More could only add to evidence that is overwhelming already.
constexpr std::size_t most_tested_cells = 32768;

/// Ward's tree is quadratic, so past this many samples the rest join the nearest of these.
constexpr std::size_t most_leaves = 1024;
/// The branches that are tried as clusters: enough to fill the leading places where most repeat a group.
constexpr std::size_t most_branches = 50;
/// A cluster repeats an earlier set of samples if their Jaccard index is over this.
constexpr double most_alike = 0.75;

/// The share of a module's genes that may be in earlier modules. As many also stay in their groups, which would
/// otherwise lose their best markers.
constexpr double shared_part = 0.25;
/// A module's score is its gain over its size plus this, so that a few alike genes do not come first by luck.
constexpr double size_offset = 3;

}  // namespace genetile::search
