#pragma once

#include <functional>
#include <queue>
#include <vector>

#include "bicluster/programmes/evidence.hpp"
#include "bicluster/programmes/groups.hpp"
#include "bicluster/programmes/modules.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search {

/// A candidate that was accepted. Its genes are those of the pool.
struct Programme {
    Kind kind;
    Members genes;
    Members high;
    double score;
    double evidence;
    /// The candidate itself, if that was a module.
    const Module* module;
};

/// Accepts candidates one at a time, each judged against those before it.
class Selection {
public:
    using Filter = std::function<bool(const Members& genes, const Members& high)>;

    Selection(const Centred& centred, const Standardized& z, const std::vector<Group>& groups,
              const std::vector<Module>& modules, double significance, Filter is_wanted, const Execution& execution);

    /// Each goes on until the list has `length` programmes, or no candidate is left. Groups go on past it for as long
    /// as the best one is independent of all before it.
    void take_groups(std::size_t length);
    void take_clusters(const std::vector<Group>& clusters, std::size_t length);
    void take_modules(std::size_t length);

    const std::vector<Programme>& accepted() const { return accepted_; }

private:
    float added_score(const Group& group) const;
    Members new_genes(const Group& group, float margin) const;
    std::size_t count_in_modules(const Members& genes) const;
    bool repeats(const Members& genes) const;
    void accept_group(Kind kind, const Group& group, float margin);
    bool accept_if_significant(Programme programme, std::vector<float> profile);

    const Standardized& z_;
    const std::vector<Group>& groups_;
    const std::vector<Module>& modules_;
    std::size_t n_modules_tried_ = 0;
    double least_evidence_;
    Filter is_wanted_;
    const Execution& execution_;
    ProgrammeTest test_;
    /// For each gene, the most that it gains from an accepted group. Infinite for a gene of a module.
    std::vector<float> best_gains_;
    /// Each group's score before anything was accepted.
    std::vector<float> first_scores_;
    /// Scores only fall as more is explained, so one that is still the highest when brought up to date is the best.
    std::priority_queue<std::pair<float, std::size_t>> queue_;
    std::vector<Programme> accepted_;
};

/// Of these genes, those that belong to a step with which they have these correlations: the ones that pay for being
/// named among `n_genes`, and come near enough to the best.
Members step_members(const Members& genes, const std::vector<float>& correlations, std::size_t n_genes, double degrees);

}  // namespace genetile::search
