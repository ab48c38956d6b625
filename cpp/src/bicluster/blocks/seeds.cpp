#include "bicluster/blocks/seeds.hpp"

#include <algorithm>
#include <cmath>

#include "bicluster/blocks/evidence.hpp"
#include "common/order.hpp"
#include "random.hpp"
#include "require.hpp"

namespace genetile::search::blocks {
namespace {

std::size_t n_subsets(std::size_t count, std::size_t size) {
    std::size_t subsets = 1;
    for (std::size_t k = 0; k < size; ++k) subsets = subsets * (count - k) / (k + 1);
    return subsets;
}

}  // namespace

Seeds::Seeds(const Background& background, const BiclusterOptions& options)
    : background_(background),
      model_(options.model),
      random_seed_(options.seed),
      tuple_size_(model_ == Model::shift_scale ? 3 : 2) {
    const std::size_t n_genes = background.genes.size;
    const std::size_t n_samples = background.samples.size;
    if (n_genes < smallest_side || n_samples <= tuple_size_) return;

    // The references are the genes whose highest, or lowest, few values stand out most.
    const auto reference_at = [](Index k, std::size_t attempt) {
        return Reference{k / 2, k % 2 == 0 ? 1.0F : -1.0F, static_cast<Index>(attempt)};
    };
    std::vector<float> heights(2 * n_genes);
    for (Index k = 0; k < heights.size(); ++k) {
        const Reference reference = reference_at(k, 0);
        for (const Index sample : extreme_samples(reference, 2 * tuple_size_))
            heights[k] += reference.sign * background.z_score(reference.gene, sample);
    }
    // Far fewer starts lead anywhere under shift_scale, so it gets four times as many.
    const std::size_t count = std::max(n_gene_seeds, 2 * n_genes / options.min_genes.value_or(n_genes)) *
                              (tuple_size_ - 1) * (tuple_size_ - 1);
    const std::size_t n_all = std::clamp(heights.size(), count, count + reserve_factor * n_gene_seeds);
    const std::vector<Index> peaks = highest(heights.data(), heights.size(), n_all);
    for (std::size_t k = 0; k < n_all; ++k)
        (k < count ? references_ : reserves_).push_back(reference_at(peaks[k % peaks.size()], k / peaks.size()));
    for (const Index position : options.around) {
        const auto& known = background.gene_positions;
        const auto gene = static_cast<Index>(std::lower_bound(known.begin(), known.end(), position) - known.begin());
        if (gene == n_genes || known[gene] != position) continue;
        for (Index k = 0; k < 2 + n_gene_seeds / (options.around.size() + core_side); ++k)
            references_.push_back(reference_at(2 * gene + k % 2, k / 2));
    }

    // By the pigeonhole principle, any `planned` samples have a whole tuple within one of so many groups.
    const std::size_t planned = options.min_samples.value_or(
        std::max(tuple_size_ + 2, n_samples * (tuple_size_ - 1) / samples_per_planned_sample));
    n_groups_ = (planned - 1) / (tuple_size_ - 1);
    const std::size_t group_size = (n_samples + n_groups_ - 1) / n_groups_;
    require_option(std::pow(group_size, tuple_size_) * static_cast<double>(n_groups_) < 0x1p31, "min_samples",
                   "must be larger for so many samples: the search would need over a billion seeds");
    n_tuples_per_group_ = n_subsets(group_size, tuple_size_);
}

std::vector<Index> Seeds::extreme_samples(Reference reference, std::size_t count) const {
    std::vector<float> heights(background_.samples.size);
    for (std::size_t sample = 0; sample < heights.size(); ++sample)
        heights[sample] = reference.sign * background_.z_score(reference.gene, sample);
    return highest(heights.data(), heights.size(), count);
}

Fit Seeds::from_gene(Reference reference, std::size_t seed, Refiner& refiner) const {
    // The first attempt takes the gene's most extreme samples. Later ones draw a few, from ever more of them.
    std::vector<Index> samples = extreme_samples(reference, core_side / 2 + reference.attempt / 2);
    Random random(random_seed_, seed);
    while (reference.attempt > 0 && samples.size() > tuple_size_ + 1) {
        samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(random.below(samples.size())));
    }
    Fit fit{{{reference.gene}}, {}};
    for (const Index sample : samples) fit.samples.push_back({sample, background_.genes.line(reference.gene)[sample]});

    const std::size_t n_genes = std::clamp(background_.genes.size / smallest_side, smallest_side, core_side);
    const std::size_t n_samples = std::clamp(background_.samples.size / smallest_side, smallest_side, core_side);
    const auto gains_more = [](const Term& a, const Term& b) {
        return a.gain != b.gain ? a.gain > b.gain : a.position < b.position;
    };
    for (int round = 1; round <= n_rounds; ++round) {
        // The noise falls by a schedule, since an estimate from so few chosen cells would fix the core too early.
        fit.noise = seed_noise / std::sqrt(static_cast<float>(round));
        fit.outlier_share = stray_share;
        std::sort(fit.samples.begin(), fit.samples.end(), gains_more);
        fit.samples.resize(std::min(fit.samples.size(), n_samples));
        refiner.screen_genes(fit, n_genes);
        refiner.choose_samples(fit, n_samples);
        if (correlation_outside(fit, background_) > most_correlation_outside) return {};
    }
    refiner.choose_samples(fit);
    return fit;
}

Fit Seeds::from_samples(std::size_t tuple, Refiner& refiner) const {
    Fit fit;
    // The tuples of a group are numbered by the combinatorial number system.
    for (std::size_t size = tuple_size_, rest = tuple / n_groups_; size > 0; --size) {
        std::size_t place = size - 1;
        while (n_subsets(place + 1, size) <= rest) ++place;
        rest -= n_subsets(place, size);
        fit.samples.push_back({static_cast<Index>(place * n_groups_ + tuple % n_groups_)});
    }
    if (fit.samples[0].position >= background_.samples.size) return {};
    const float* first = background_.samples.line(fit.samples[0].position);
    const float* second = background_.samples.line(fit.samples[1].position);
    const float* last = background_.samples.line(fit.samples.back().position);
    const bool scaled = model_ == Model::shift_scale;

    // The genes of a block share their difference between two samples, or their ratio of two differences.
    // Those are mapped to (0, 1) and binned so finely that chance seldom puts a core's worth of genes in one bin.
    std::vector<std::uint32_t> bins(background_.genes.size);
    const auto n_bins = static_cast<float>(bins.size() * core_side);
    for (std::size_t gene = 0; gene < bins.size(); ++gene) {
        const float rise = second[gene] - first[gene];
        const float run = scaled ? last[gene] - first[gene] : 1;
        const float place = (1 + rise * std::copysign(1.0F, run) / (std::abs(rise) + std::abs(run))) * n_bins / 2;
        bins[gene] = static_cast<std::uint32_t>(place < n_bins ? place : n_bins);  // The extra bin takes NaN.
    }
    std::vector<std::uint8_t> counts(static_cast<std::size_t>(n_bins) + 1);
    std::uint32_t fullest = 0;
    std::uint8_t most = 0;
    for (const std::uint32_t bin : bins) {
        if (++counts[bin] > most && bin + 1 < counts.size()) most = counts[fullest = bin];
    }
    for (Index gene = 0; gene < bins.size() && fit.genes.size() < core_side; ++gene) {
        if (bins[gene] != fullest) continue;
        const float change =
            std::abs(last[gene] - first[gene]) > std::abs(second[gene] - first[gene]) ? last[gene] : second[gene];
        fit.genes.push_back({gene, model_ == Model::constant ? 0 : first[gene], scaled ? change - first[gene] : 1});
    }
    if (fit.genes.size() < smallest_side) return {};
    fit.noise = least_noise;
    refiner.choose_samples(fit);
    return fit.evidence > 0 ? fit : Fit{};
}

Fit Seeds::core(std::size_t seed, Refiner& refiner) const {
    if (seed >= size()) return from_gene(reserves_[seed - size()], seed, refiner);
    return seed < references_.size() ? from_gene(references_[seed], seed, refiner)
                                     : from_samples(seed - references_.size(), refiner);
}

}  // namespace genetile::search::blocks
