#include "bicluster/blocks/blocks.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "bicluster/blocks/candidates.hpp"
#include "bicluster/blocks/halving.hpp"
#include "common/order.hpp"
#include "require.hpp"

namespace genetile::search {
namespace {

using namespace blocks;

/// The candidate's cell gains, less what the best of the others gains in each cell.
std::vector<double> added_gains(const Candidate& candidate, const std::vector<const Candidate*>& others) {
    std::vector<double> added = candidate.cell_gains;
    const auto shared = [](const std::vector<Index>& own, const std::vector<Index>& theirs) {
        std::vector<std::pair<std::size_t, std::size_t>> places;
        for (std::size_t k = 0; k < own.size(); ++k) {
            const auto match = std::lower_bound(theirs.begin(), theirs.end(), own[k]);
            if (match != theirs.end() && *match == own[k]) places.emplace_back(k, match - theirs.begin());
        }
        return places;
    };
    for (const Candidate* other : others) {
        const auto samples = shared(candidate.outline.tile.samples, other->outline.tile.samples);
        for (const auto& [row, other_row] : shared(candidate.outline.tile.genes, other->outline.tile.genes)) {
            for (const auto& [column, other_column] : samples) {
                const std::size_t cell = row * candidate.outline.tile.samples.size() + column;
                const double taken = other->cell_gains[other_row * other->outline.tile.samples.size() + other_column];
                added[cell] = std::min(added[cell], std::max(candidate.cell_gains[cell] - taken, 0.0));
            }
        }
    }
    return added;
}

double sum(const std::vector<double>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

/// A normal fit that leaves the share `1 - strength` of the variance gains `-log(1 - strength) / 2` in each cell.
double strength_of(double gain, std::size_t n_cells) {
    return std::max(0.0, 1 - std::exp(-2 * gain / static_cast<double>(n_cells)));
}

Block describe(const Candidate& candidate, const std::vector<const Candidate*>& earlier, const Background& background) {
    const Fit& fit = candidate.fit;
    const std::vector<double> added = added_gains(candidate, earlier);
    Block block{candidate.outline.tile,
                std::min(candidate.evidence, sum(added) - candidate.price),
                fit.residual_sd * background.unit,
                fit.outlier_share,
                {},
                {},
                {},
                {}};
    for (Index& gene : block.tile.genes) gene = background.gene_positions[gene];
    block.gene_gains.resize(fit.genes.size());
    for (std::size_t cell = 0; cell < added.size(); ++cell) block.gene_gains[cell / fit.samples.size()] += added[cell];
    std::vector<float> sizes;
    int balance = 0;
    for (const Term& gene : fit.genes) {
        sizes.push_back(std::abs(gene.slope));
        balance += gene.slope < 0 ? -1 : 1;
    }
    const double typical_slope = std::copysign(std::max(median(sizes), least_noise), balance);
    for (const Term& gene : fit.genes) {
        block.gene_slopes.push_back(gene.slope / typical_slope);
        block.gene_strength.push_back(strength_of(gene.gain, fit.samples.size()));
    }
    for (const Term& sample : fit.samples) block.sample_strength.push_back(strength_of(sample.gain, fit.genes.size()));
    return block;
}

}  // namespace

struct BlockSearch::Plan {
    Model model;
    double least_evidence;
    Background background;
    Seeds seeds;

    Plan(const MatrixView& matrix, const BiclusterOptions& options, const Execution& execution)
        : model(options.model),
          least_evidence(-std::log(options.significance)),
          background(matrix, model, execution),
          seeds(background, options, execution) {}
};

BlockSearch::BlockSearch(const MatrixView& matrix, const BiclusterOptions& options, const Execution& execution)
    : plan_(std::make_shared<const Plan>(matrix, options, execution)) {}

std::size_t BlockSearch::n_units() const { return plan_->seeds.size(); }

std::vector<std::uint32_t> BlockSearch::scan(std::size_t begin, std::size_t end, const Execution& execution) const {
    require(begin <= end && end <= n_units(), "the units to scan are beyond the job");
    Workers workers(plan_->background, plan_->model, execution);
    const std::vector<float> merits = first_merits(plan_->seeds, begin, end, workers);
    std::vector<std::uint32_t> records(merits.size());
    for (std::size_t k = 0; k < merits.size(); ++k) std::memcpy(&records[k], &merits[k], sizeof(float));
    return records;
}

std::vector<Block> BlockSearch::finish(const std::uint32_t* records, std::size_t n_words,
                                       const Execution& execution) const {
    require(n_words == n_units(), "the records are damaged, or come from another search");
    std::vector<float> merits(n_words);
    for (std::size_t k = 0; k < n_words; ++k) std::memcpy(&merits[k], &records[k], sizeof(float));
    Workers workers(plan_->background, plan_->model, execution);
    std::vector<Candidate> candidates =
        find_candidates(plan_->seeds, std::move(merits), plan_->least_evidence, workers);

    // Forward selection takes the most evidence per cell first, so that two overlapping blocks precede their union.
    std::stable_sort(candidates.begin(), candidates.end(), [](const Candidate& a, const Candidate& b) {
        return a.evidence / a.fit.n_cells() > b.evidence / b.fit.n_cells();
    });
    std::vector<Block> found;
    std::vector<const Candidate*> chosen;
    for (const Candidate& candidate : candidates) {
        Block block = describe(candidate, chosen, plan_->background);
        if (block.evidence <= plan_->least_evidence) continue;
        chosen.push_back(&candidate);
        found.push_back(std::move(block));
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const Block& a, const Block& b) { return a.evidence > b.evidence; });
    return found;
}

}  // namespace genetile::search
