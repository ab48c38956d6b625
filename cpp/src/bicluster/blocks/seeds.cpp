#include "bicluster/blocks/seeds.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/order.hpp"
#include "parallel.hpp"
#include "random.hpp"
#include "require.hpp"

namespace genetile::search::blocks {
namespace {

std::size_t n_subsets(std::size_t count, std::size_t size) {
    std::size_t subsets = 1;
    for (std::size_t k = 0; k < size; ++k) subsets = subsets * (count - k) / (k + 1);
    return subsets;
}

/// As many genes as one vector register holds on any processor.
using Band = Eigen::Array4f;

/// The highest `n_start_samples` values that each gene of a band has been given, or 0.
class Peaks {
public:
    Peaks() { best_.fill(Band::Zero()); }

    void add(const Band& values) {
        Band rest = Band::Zero().max<Eigen::PropagateNumbers>(values);
        for (Band& place : best_) {
            const Band higher = place.max(rest);
            rest = place.min(rest);
            place = higher;
        }
    }

    Band sum() const { return std::accumulate(best_.begin(), best_.end(), Band{Band::Zero()}); }

private:
    std::array<Band, n_start_samples> best_;
};

/// For each gene, how far its highest few values stand out, and then for each its lowest few.
std::vector<float> heights_of(const Background& background, float n_prior, const Execution& execution) {
    constexpr std::size_t band = Band::SizeAtCompileTime;
    const Axis& genes = background.genes;
    const Axis& samples = background.samples;
    std::vector<float> heights(2 * genes.size);
    parallel_rows((genes.size + band - 1) / band, band * samples.size, execution, "preparing", [&](std::size_t task) {
        const std::size_t first = task * band;
        const Band level(&genes.effects.level[first]);
        Peaks high;
        Peaks low;
        for (std::size_t j = 0; j < samples.size; ++j) {
            const Band deviation =
                (Band(samples.line(j) + first) - level - samples.effects.level[j]) * samples.effects.inverse_spread[j];
            high.add(deviation);
            low.add(-deviation);
        }
        const Band high_sum = high.sum();
        const Band low_sum = low.sum();
        for (std::size_t gene = first; gene < std::min(first + band, genes.size); ++gene) {
            const float spread = 1 / genes.effects.inverse_spread[gene];
            const float length = std::sqrt(spread * spread * static_cast<float>(samples.size) + n_prior);
            heights[gene] = high_sum.data()[gene - first] / length;
            heights[genes.size + gene] = low_sum.data()[gene - first] / length;
        }
    });
    return heights;
}

std::size_t side_within(const Axis& axis) { return std::clamp(axis.size / smallest_side, smallest_side, core_side); }

void keep_best(std::vector<Term>& terms, std::size_t count) {
    if (terms.size() <= count) return;
    std::vector<float> gains(terms.size());
    for (std::size_t k = 0; k < gains.size(); ++k) gains[k] = terms[k].gain;
    std::vector<Term> best;
    best.reserve(count);
    for (const Index k : highest(gains.data(), gains.size(), count)) best.push_back(terms[k]);
    terms = std::move(best);
}

float merit_of(const Fit& fit) {
    if (!fit.is_viable()) return NAN;
    std::vector<Term> samples = fit.samples;
    keep_best(samples, core_side);
    float merit = 0;
    for (const Term& sample : samples) merit += sample.gain;
    return merit;
}

/// The chance of at least `needed` successes in so many trials.
double binomial_tail(std::size_t n_trials, double chance, std::size_t needed) {
    double tail = 0;
    for (std::size_t k = needed; k <= n_trials; ++k)
        tail += static_cast<double>(n_subsets(n_trials, k)) * std::pow(chance, k) * std::pow(1 - chance, n_trials - k);
    return tail;
}

/// In how many more samples than by chance most of the genes imply the same profile as the gene before. It is far
/// cheaper than a fit.
double n_agreeing_samples(const std::vector<Term>& genes, const Background& background) {
    std::vector<std::uint32_t> votes(background.samples.size);
    for (std::size_t k = 1; k < genes.size(); ++k) {
        const Term a = genes[k - 1];
        const Term b = genes[k];
        const float tolerance = agreement_tolerance * (std::abs(a.slope) + std::abs(b.slope)) / 2;
        const float* of_a = background.genes.line(a.position);
        const float* of_b = background.genes.line(b.position);
        for (std::size_t j = 0; j < votes.size(); ++j)
            votes[j] += std::abs((of_a[j] - a.offset) * b.slope - (of_b[j] - b.offset) * a.slope) < tolerance;
    }
    const auto needed = static_cast<std::uint32_t>(std::max<std::size_t>(2, genes.size() / 2));
    const auto n_samples = static_cast<double>(votes.size());
    const double chance = std::accumulate(votes.begin(), votes.end(), 0U) / (n_samples * (genes.size() - 1));
    return static_cast<double>(std::count_if(votes.begin(), votes.end(), [&](auto n) { return n >= needed; })) -
           std::floor(n_samples * binomial_tail(genes.size() - 1, chance, needed));
}

/// The exact fit of a tuple's genes, or an empty one if it has no evidence.
Fit with_samples(Fit fit, Refiner& refiner) {
    if (fit.genes.empty()) return {};
    fit.noise = least_noise;
    refiner.choose_samples(fit);
    return fit.evidence > 0 ? fit : Fit{};
}

}  // namespace

Seeds::Seeds(const Background& background, const BiclusterOptions& options, const Execution& execution)
    : background_(background),
      model_(options.model),
      random_seed_(options.seed),
      tuple_size_(model_ == Model::shift_scale ? 3 : 2) {
    if (background.genes.size < smallest_side || background.samples.size <= tuple_size_) return;
    plan_references(options, execution);
    plan_tuples(options);
}

void Seeds::plan_references(const BiclusterOptions& options, const Execution& execution) {
    const std::size_t n_genes = background_.genes.size;
    const std::size_t affordable =
        std::min(seeds_per_gene * n_genes, most_seeds_times_samples / background_.samples.size);
    const bool scaled = model_ == Model::shift_scale;
    const std::size_t usual = scaled ? most_gene_seeds : std::clamp(affordable, least_gene_seeds, most_gene_seeds);
    // A block of the planned size is to have a reference, even if the genes' heights say nothing.
    const std::size_t planned = 2 * n_genes / options.min_genes.value_or(n_genes);
    const std::size_t count = std::max(usual, planned) * (scaled ? shift_scale_factor : 1);

    // Genes with slopes of their own have no usual spread.
    const std::vector<float> heights = heights_of(background_, scaled ? 0 : n_prior_samples, execution);
    const std::size_t n_all = std::clamp(heights.size(), count, count + reserve_factor * usual);
    const std::vector<Index> peaks = highest(heights.data(), heights.size(), n_all);
    for (std::size_t k = 0; k < n_all; ++k) {
        const Index peak = peaks[k % peaks.size()];
        (k < count ? references_ : reserves_)
            .push_back({static_cast<Index>(peak % n_genes), peak < n_genes ? 1.0F : -1.0F,
                        static_cast<Index>(k / peaks.size())});
    }
    first_named_ = references_.size();
    for (const Index position : options.around) {
        const auto& known = background_.gene_positions;
        const auto gene = static_cast<Index>(std::lower_bound(known.begin(), known.end(), position) - known.begin());
        if (gene == n_genes || known[gene] != position) continue;
        for (Index k = 0; k < 2 + usual / (options.around.size() + core_side); ++k)
            references_.push_back({gene, k % 2 == 0 ? 1.0F : -1.0F, k / 2});
    }
}

std::size_t Seeds::n_survivors(std::size_t n_blocks) const {
    // With a slope for each gene, the first rounds fit anything, so all seeds have to last through all halvings.
    if (model_ == Model::shift_scale) return (size() + n_reserves()) << static_cast<unsigned>(n_rounds);
    const std::size_t widening = std::min(1 + n_blocks, seeds_per_survivor);
    const std::size_t n_named = references_.size() - first_named_;
    return std::max(least_survivors, first_named_ / seeds_per_survivor) * widening + n_named;
}

void Seeds::plan_tuples(const BiclusterOptions& options) {
    const std::size_t n_samples = background_.samples.size;
    n_planned_samples_ = options.min_samples.value_or(
        std::max(tuple_size_ + 2, n_samples * (tuple_size_ - 1) / samples_per_planned_sample));
    // By the pigeonhole principle, any so many samples have a whole tuple within one of the groups.
    const std::size_t n_all_groups = (n_planned_samples_ - 1) / (tuple_size_ - 1);
    group_size_ = (n_samples + n_all_groups - 1) / n_all_groups;
    n_groups_ = std::min(n_all_groups, most_sample_groups);
    require(std::pow(group_size_, tuple_size_) * static_cast<double>(n_groups_) < 0x1p31,
            "min_samples must be larger for so many samples: the search would need over a billion seeds");
    n_tuples_per_group_ = n_subsets(group_size_, tuple_size_);

    shuffled_samples_.resize(n_samples);
    std::iota(shuffled_samples_.begin(), shuffled_samples_.end(), 0);
    Random random(random_seed_, size());
    for (std::size_t k = 1; k < n_samples; ++k) std::swap(shuffled_samples_[k], shuffled_samples_[random.below(k + 1)]);

    const std::size_t thinning = std::max<std::size_t>(1, n_planned_samples_ / least_planned_voters);
    n_votes_needed_ =
        static_cast<std::size_t>(least_agreeing_share * static_cast<float>(n_planned_samples_)) / thinning;
    if (thinning == 1) return;
    std::vector<Index> voters(shuffled_samples_.rbegin(),
                              shuffled_samples_.rbegin() + static_cast<std::ptrdiff_t>(n_samples / thinning));
    std::sort(voters.begin(), voters.end());
    voters_.emplace(background_, voters);
}

Fit Seeds::from_gene(std::size_t seed) const {
    const Reference reference = seed < size() ? references_[seed] : reserves_[seed - size()];
    const float* values = background_.genes.line(reference.gene);
    const float level = background_.genes.effects.level[reference.gene];
    const auto& effects = background_.samples.effects;
    std::vector<float> heights(background_.samples.size);
    for (std::size_t j = 0; j < heights.size(); ++j)
        heights[j] = reference.sign * (values[j] - level - effects.level[j]) * effects.inverse_spread[j];

    // The first attempt takes the gene's most extreme samples. Later ones draw a few, from ever more of them.
    std::vector<Index> samples = highest(heights.data(), heights.size(), n_start_samples + reference.attempt / 2);
    Random random(random_seed_, seed);
    while (reference.attempt > 0 && samples.size() > tuple_size_ + 1) {
        samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(random.below(samples.size())));
    }
    Fit fit{{{reference.gene}}, {}};
    fit.samples.reserve(samples.size());
    for (const Index sample : samples) fit.samples.push_back({sample, values[sample]});
    return fit;
}

Fit Seeds::from_tuple(std::size_t tuple, Refiner& refiner) const {
    Fit fit;
    // The tuples of a group are numbered by the combinatorial number system.
    for (std::size_t size = tuple_size_, rest = tuple % n_tuples_per_group_; size > 0; --size) {
        std::size_t place = size == 1 ? rest : size - 1;
        while (n_subsets(place + 1, size) <= rest) ++place;
        rest -= n_subsets(place, size);
        place += tuple / n_tuples_per_group_ * group_size_;
        if (place >= shuffled_samples_.size()) return {};
        fit.samples.push_back({shuffled_samples_[place]});
    }
    const float* first = background_.samples.line(fit.samples[0].position);
    const float* second = background_.samples.line(fit.samples[1].position);
    const float* last = background_.samples.line(fit.samples.back().position);
    const bool scaled = model_ == Model::shift_scale;

    fit.genes.reserve(core_side);
    for (const Index gene : refiner.genes_alike_in(fit.samples)) {
        const float change =
            std::abs(last[gene] - first[gene]) > std::abs(second[gene] - first[gene]) ? last[gene] : second[gene];
        fit.genes.push_back({gene, model_ == Model::constant ? 0 : first[gene], scaled ? change - first[gene] : 1});
    }
    const bool is_promising =
        fit.genes.size() >= smallest_side && n_agreeing_samples(fit.genes, voters_ ? *voters_ : background_) >
                                                 static_cast<double>(tuple_size_ + n_votes_needed_);
    return is_promising ? fit : Fit{};
}

Core Seeds::start(std::size_t seed, Refiner& refiner) const {
    Core core{is_tuple(seed) ? with_samples(from_tuple(seed - references_.size(), refiner), refiner) : from_gene(seed)};
    core.seed = static_cast<Index>(seed);
    advance(core, 1, refiner);
    return core;
}

void Seeds::take_genes(Fit& fit, int round, Refiner& refiner) const {
    // The noise falls by a schedule, since an estimate from so few chosen cells would fix the core too early.
    fit.noise = seed_noise / std::sqrt(static_cast<float>(round));
    fit.outlier_share = stray_share;
    keep_best(fit.samples, side_within(background_.samples));
    refiner.screen_genes(fit, side_within(background_.genes));
}

float Seeds::first_merit(std::size_t seed, Refiner& refiner) const {
    if (is_tuple(seed)) {
        if (!voters_) return start(seed, refiner).merit;
        Fit fit = from_tuple(seed - references_.size(), refiner);
        if (fit.genes.empty()) return NAN;
        Refiner among_voters(*voters_, model_);
        return merit_of(with_samples(std::move(fit), among_voters));
    }
    if (seed >= first_named_ && seed < references_.size()) return std::numeric_limits<float>::max();
    Fit fit = from_gene(seed);
    take_genes(fit, 1, refiner);
    return refiner.gain_of_best_samples(fit, side_within(background_.samples));
}

void Seeds::advance(Core& core, int round, Refiner& refiner) const {
    if (!is_tuple(core.seed)) {  // A tuple's core is exact from the start.
        take_genes(core.fit, round, refiner);
        refiner.choose_samples(core.fit, side_within(background_.samples));
        if (round == n_rounds) refiner.choose_samples(core.fit);
    }
    core.merit = merit_of(core.fit);
}

}  // namespace genetile::search::blocks
