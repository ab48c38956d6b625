#include "bicluster/blocks/candidates.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bicluster/blocks/evidence.hpp"
#include "bicluster/blocks/halving.hpp"

namespace genetile::search::blocks {
namespace {

bool is_same(const Tile& a, const Tile& b) { return a.genes == b.genes && a.samples == b.samples; }

/// Every fit that has been refined, whether it passed or not.
class Trials {
public:
    Trials(const Background& background, double least_evidence)
        : background_(background), least_evidence_(least_evidence) {}

    /// The fits that passed, but for those within an earlier one.
    const std::vector<Outline>& blocks() const { return blocks_; }

    /// Refines the cores in order, but for those that a fit already made covers.
    void refine(const std::vector<Core>& cores, Workers& workers) {
        // The threads work ahead, and their fits are taken in order, so their number changes nothing.
        const std::size_t batch_size = workers.count(cores.size());
        std::size_t n_failures = 0;
        for (auto next = cores.begin(); next != cores.end() && n_failures < most_failures;) {
            std::vector<const Fit*> batch;
            for (; next != cores.end() && batch.size() < batch_size; ++next) {
                if (!is_covered(next->fit)) batch.push_back(&next->fit);
            }
            std::vector<Candidate> grown(batch.size());
            workers.for_each(batch.size(), "refining",
                             [&](std::size_t k, Refiner& refiner) { grown[k] = grow(*batch[k], refiner); });
            for (std::size_t k = 0; k < batch.size() && n_failures < most_failures; ++k) {
                if (!is_covered(*batch[k]) && !add(std::move(grown[k]))) ++n_failures;
            }
        }
    }

    std::vector<Candidate> passed() && {
        const auto failed = [&](const Candidate& one) { return one.evidence <= least_evidence_; };
        tried_.erase(std::remove_if(tried_.begin(), tried_.end(), failed), tried_.end());
        return std::move(tried_);
    }

private:
    bool is_covered(const Fit& core) const {
        const Outline outline = core.outline();
        return std::any_of(tried_.begin(), tried_.end(), [&](auto& other) { return other.outline.covers(outline); });
    }

    bool is_known(const Tile& tile) const {
        return std::any_of(tried_.begin(), tried_.end(),
                           [&](const Candidate& other) { return is_same(other.outline.tile, tile); });
    }

    /// Returns whether it passed. Meeting a fit again is a failure, or every core that grows into it would be refined.
    bool add(Candidate candidate) {
        if (is_known(candidate.outline.tile)) return false;
        const bool has_passed = candidate.evidence > least_evidence_;
        const auto covers_it = [&](const Outline& block) { return block.covers(candidate.outline); };
        if (has_passed && std::none_of(blocks_.begin(), blocks_.end(), covers_it)) blocks_.push_back(candidate.outline);
        tried_.push_back(std::move(candidate));
        return has_passed;
    }

    /// Chooses samples and genes in turn until they stay the same, or the fit proves to be no block.
    Candidate grow(Fit core, Refiner& refiner) const {
        Candidate grown{std::move(core), {}, {}};
        Fit& fit = grown.fit;
        for (int round = 0; round < n_rounds; ++round) {
            refiner.choose_samples(fit);
            if (fit.is_viable()) refiner.choose_genes(fit);
            const Outline before = std::exchange(grown.outline, fit.outline());
            if (!fit.is_viable() || (fit.evidence > least_evidence_ && is_no_block(fit))) return grown;
            if (is_same(before.tile, grown.outline.tile)) break;
        }
        if (fit.evidence > least_evidence_ && !is_known(grown.outline.tile)) test(grown, refiner);
        return grown;
    }

    bool is_no_block(const Fit& fit) const {
        return fit.outlier_share > most_outlier_share || is_programme(fit, background_) ||
               fit.residual_sd >= noise_outside(fit, background_);
    }

    /// The evidence is the least over all backgrounds. The cheap ones come first, as most fits fail there.
    void test(Candidate& candidate, const Refiner& refiner) const {
        const Fit& fit = candidate.fit;
        if (evidence_over_ties(fit, background_) <= least_evidence_) return;
        candidate.price = refiner.price(fit);
        candidate.evidence = fit.evidence;
        const auto survives = [&](double evidence) {
            candidate.evidence = std::min(candidate.evidence, evidence);
            return candidate.evidence > least_evidence_;
        };
        // A programme would have to name the same genes.
        const double extra_price = candidate.price - naming_price(fit.genes.size(), background_.genes.size);
        if (survives(gain_over_programme(fit, background_) - extra_price) &&
            survives(fit.evidence - gain_of_correlated_samples(fit, background_))) {
            candidate.cell_gains = gains_over_permutation(fit, background_);
            survives(std::accumulate(candidate.cell_gains.begin(), candidate.cell_gains.end(), -candidate.price));
        }
    }

    const Background& background_;
    double least_evidence_;
    std::vector<Candidate> tried_;
    std::vector<Outline> blocks_;
};

}  // namespace

std::vector<Candidate> find_candidates(const Seeds& seeds, std::vector<float> merits, double least_evidence,
                                       Workers& workers) {
    // A table that has one block tends to have more, so the search goes on, more widely, while it finds new ones.
    Trials trials(seeds.background(), least_evidence);
    for (;;) {
        const std::size_t n_blocks = trials.blocks().size();
        trials.refine(best_cores(seeds, merits, seeds.n_survivors(n_blocks), trials.blocks(), workers), workers);
        if (trials.blocks().size() == n_blocks) return std::move(trials).passed();
        const std::vector<float> more = first_merits(seeds, merits.size(), seeds.size() + seeds.n_reserves(), workers);
        merits.insert(merits.end(), more.begin(), more.end());
    }
}

}  // namespace genetile::search::blocks
