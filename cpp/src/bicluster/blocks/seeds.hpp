#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "bicluster/blocks/fit.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search::blocks {

/// The small fit that a seed leads to.
struct Core {
    Fit fit;
    /// The gain of its best `core_side` samples, or NaN if it leads nowhere. Over all samples, broad programmes would
    /// win.
    float merit = std::numeric_limits<float>::quiet_NaN();
    Index seed = 0;
};

/// The numbered starting points of a search: reference genes first, then pairs or triples of reference samples.
class Seeds {
public:
    Seeds(const Background& background, const BiclusterOptions& options, const Execution& execution);

    std::size_t size() const { return references_.size() + n_groups_ * n_tuples_per_group_; }

    /// So many further reference genes are numbered from `size()` on.
    std::size_t n_reserves() const { return reserves_.size(); }

    /// How many seeds are worth a second round, once so many blocks are known.
    std::size_t n_survivors(std::size_t n_blocks) const;

    const Background& background() const { return background_; }

    /// About the merit of `start(seed)`, for less work.
    float first_merit(std::size_t seed, Refiner& refiner) const;

    /// The seed's core after the first round.
    Core start(std::size_t seed, Refiner& refiner) const;

    /// Takes the core through one of the rounds, which count from 1 to `n_rounds`.
    void advance(Core& core, int round, Refiner& refiner) const;

private:
    struct Reference {
        Index gene;
        float sign;
        Index attempt;
    };

    void plan_references(const BiclusterOptions& options, const Execution& execution);
    void plan_tuples(const BiclusterOptions& options);
    bool is_tuple(std::size_t seed) const { return seed >= references_.size() && seed < size(); }
    void take_genes(Fit& fit, int round, Refiner& refiner) const;
    Fit from_gene(std::size_t seed) const;
    /// The genes that the tuple leads to, if enough other samples agree.
    Fit from_tuple(std::size_t tuple, Refiner& refiner) const;

    const Background& background_;
    Model model_;
    std::uint64_t random_seed_;
    std::size_t tuple_size_;
    std::vector<Reference> references_;
    std::vector<Reference> reserves_;
    std::size_t first_named_ = 0;  ///< The references from here on are the user's.
    std::vector<Index> shuffled_samples_;
    std::size_t n_planned_samples_ = 0;
    std::optional<Background> voters_;  ///< The samples in which tuples are ranked, unless those are all.
    std::size_t n_votes_needed_ = 0;
    std::size_t group_size_ = 0;
    std::size_t n_groups_ = 0;
    std::size_t n_tuples_per_group_ = 0;
};

}  // namespace genetile::search::blocks
