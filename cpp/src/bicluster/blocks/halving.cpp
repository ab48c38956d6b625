#include "bicluster/blocks/halving.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "bicluster/blocks/evidence.hpp"
#include "common/order.hpp"
#include "common/overlap.hpp"

namespace genetile::search::blocks {
namespace {

bool has_most_of(const std::vector<Index>& members, const std::vector<Index>& others) {
    return 2 * count_shared(members, others) > others.size();
}

/// The cores that go on from one round. They are offered best first.
class Survivors {
public:
    Survivors(const Background& background, const std::vector<Outline>& blocks)
        : background_(background), blocks_(blocks) {}

    /// A programme takes up a place too, or in real data nearly every seed would be looked at.
    std::size_t size() const { return cores_.size() + n_programmes_; }
    std::vector<Core> cores() && { return std::move(cores_); }

    /// Takes the core, unless it would lead to nothing new.
    bool admit(Core core) {
        if (std::isnan(core.merit)) return false;
        Outline outline = core.fit.outline();
        if (is_in_block(outline) || is_repeat(outline)) return false;
        if (is_programme(core.fit, background_)) {
            ++n_programmes_;
            return false;
        }
        for (const Index gene : outline.tile.genes) latest_with_gene_[gene] = cores_.size();
        outlines_.push_back(std::move(outline));
        cores_.push_back(std::move(core));
        return true;
    }

private:
    /// A young core has many members by chance, so a majority is enough.
    bool is_in_block(const Outline& core) const {
        return std::any_of(blocks_.begin(), blocks_.end(), [&](const Outline& block) {
            return block.outlier_share < union_outlier_share && block.is_as_tight_as(core) &&
                   has_most_of(block.tile.genes, core.tile.genes) && has_most_of(block.tile.samples, core.tile.samples);
        });
    }

    bool is_repeat(const Outline& core) const {
        return std::any_of(core.tile.genes.begin(), core.tile.genes.end(), [&](Index gene) {
            const auto rival = latest_with_gene_.find(gene);
            return rival != latest_with_gene_.end() && outlines_[rival->second].covers(core);
        });
    }

    const Background& background_;
    const std::vector<Outline>& blocks_;
    std::size_t n_programmes_ = 0;
    std::vector<Core> cores_;
    std::vector<Outline> outlines_;
    std::unordered_map<Index, std::size_t> latest_with_gene_;
};

}  // namespace

std::vector<float> first_merits(const Seeds& seeds, std::size_t begin, std::size_t end, Workers& workers) {
    std::vector<float> merits(end - begin);
    workers.for_each(merits.size(), "searching",
                     [&](std::size_t k, Refiner& refiner) { merits[k] = seeds.first_merit(begin + k, refiner); });
    return merits;
}

std::vector<Core> best_cores(const Seeds& seeds, std::vector<float>& merits, std::size_t n_survivors,
                             const std::vector<Outline>& blocks, Workers& workers) {
    // Starting the few best seeds again is cheaper than keeping the cores of all.
    Survivors started(seeds.background(), blocks);
    const std::vector<Index> order = highest(merits.data(), merits.size(), merits.size());
    for (std::size_t first = 0; first < order.size() && started.size() < n_survivors;) {
        std::vector<Core> next(std::min(order.size() - first, std::max(least_survivors, n_survivors - started.size())));
        workers.for_each(next.size(), "refining",
                         [&](std::size_t k, Refiner& refiner) { next[k] = seeds.start(order[first + k], refiner); });
        for (Core& core : next) {
            if (!started.admit(std::move(core))) merits[order[first]] = NAN;
            ++first;
        }
    }

    std::vector<Core> cores = std::move(started).cores();
    for (int round = 2; round <= n_rounds; ++round) {
        std::vector<float> new_merits(cores.size());
        workers.for_each(cores.size(), "refining", [&](std::size_t k, Refiner& refiner) {
            seeds.advance(cores[k], round, refiner);
            new_merits[k] = cores[k].merit;
        });
        n_survivors = std::max(least_survivors, n_survivors / 2);
        Survivors better(seeds.background(), blocks);
        for (const Index k : highest(new_merits.data(), cores.size(), cores.size())) {
            if (better.size() == n_survivors) break;
            const Index seed = cores[k].seed;
            if (!better.admit(std::move(cores[k])) || round == n_rounds) merits[seed] = NAN;
        }
        cores = std::move(better).cores();
    }
    return cores;
}

}  // namespace genetile::search::blocks
