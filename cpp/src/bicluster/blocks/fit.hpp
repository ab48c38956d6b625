#pragma once

#include <limits>
#include <vector>

#include "bicluster/blocks/background.hpp"
#include "bicluster/blocks/constants.hpp"

namespace genetile::search::blocks {

/// A gene of a block, or a sample, whose `offset` is the profile there. The gain is that of all its cells.
struct Term {
    Index position = 0;
    float offset = 0;
    float slope = 1;
    float gain = 0;
};

/// Where a fit lies, and how tight it is.
struct Outline {
    Tile tile;
    double entropy = 0;
    float outlier_share = 0;

    bool is_as_tight_as(const Outline& other) const;
    /// Whether the other fit lies within this one, and is not much tighter.
    bool covers(const Outline& other) const;
};

/// `value = gene slope * profile + gene offset + noise`, or an outlier from the background. Members are ascending.
struct Fit {
    std::vector<Term> genes;
    std::vector<Term> samples;
    float noise = seed_noise;
    float outlier_share = stray_share;
    /// The noise as measured, which may be under `least_noise`.
    float residual_sd = 0;
    /// The gain over the normal background, less the price.
    double evidence = -std::numeric_limits<double>::infinity();

    bool is_viable() const { return genes.size() >= smallest_side && samples.size() >= smallest_side; }
    double n_cells() const { return static_cast<double>(genes.size() * samples.size()); }
    /// Minus the log likelihood of an average cell, less that of standard normal noise.
    double entropy() const;
    Outline outline() const;
};

double binary_entropy(double share);

/// The cost of saying how many of the lines are members, and which.
double naming_price(std::size_t n_members, std::size_t n_lines);

/// Improves fits, one side at a time. Each thread needs its own.
class Refiner {
public:
    Refiner(const Background& background, Model model);

    /// Takes the `count` genes that follow the profile best, by a quick fit that allows for no outliers.
    void screen_genes(Fit& fit, std::size_t count);
    /// Up to `core_side` genes that share their difference between two samples, or their ratio of differences in three.
    std::vector<Index> genes_alike_in(const std::vector<Term>& samples);
    /// Takes the genes whose gain exceeds their price, and updates the noise and the evidence.
    void choose_genes(Fit& fit);
    /// Likewise for the samples. If there are fewer than `least`, so many of the best are taken.
    void choose_samples(Fit& fit, std::size_t least = 0);
    /// The gain of the `count` samples that fit the genes best.
    float gain_of_best_samples(const Fit& fit, std::size_t count);
    /// Minus the log prior of the fit: the cost of naming its members and of stating their parameters.
    double price(const Fit& fit) const;

private:
    double gene_price(const Fit& fit) const;
    kernels::LineFit job_for(const Fit& fit, const Axis& lines, kernels::Freedom freedom);
    kernels::LineFit job_for_genes(Fit& fit);
    kernels::LineFit job_for_samples(const Fit& fit);
    Term term_at(Index line, kernels::Freedom freedom) const;
    std::vector<Term> choose(Fit& fit, const kernels::LineFit& job, double bar, std::size_t least);

    const Background& background_;
    Model model_;
    kernels::LineFitKernels kernels_ = kernels::select<kernels::LineFitKernels>();
    std::vector<kernels::Member> members_;
    kernels::LineResults<AlignedVector<float>> results_;
    AlignedVector<std::uint32_t> bins_;
    AlignedVector<std::uint8_t> bin_counts_;
};

}  // namespace genetile::search::blocks
