#include "bicluster/programmes/selection.hpp"

#include <limits>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"
#include "common/overlap.hpp"

namespace genetile::search {

Members step_members(const Members& genes, const std::vector<float>& correlations, std::size_t n_genes,
                     double degrees) {
    if (genes.empty()) return {};
    const float bar = member_bar(correlations.data(), correlations.size());
    const std::size_t n_near =
        std::count_if(correlations.begin(), correlations.end(), [bar](float r) { return r >= bar; });
    Members members = highest(correlations.data(), correlations.size(), n_near);
    // A step-up rule, as Benjamini and Hochberg's: the more genes are named, the less each costs.
    while (!members.empty() &&
           members.size() * gain_of(correlations[members.back()], degrees) < log_choose(n_genes, members.size())) {
        members.pop_back();
    }
    for (Index& member : members) member = genes[member];
    std::sort(members.begin(), members.end());
    return members;
}

Selection::Selection(const Centred& centred, const Standardized& z, const std::vector<Group>& groups,
                     const std::vector<Module>& modules, double significance, Filter is_wanted,
                     const Execution& execution)
    : z_(z),
      groups_(groups),
      modules_(modules),
      least_evidence_(significance < 1 ? -std::log(significance) : -std::numeric_limits<double>::infinity()),
      is_wanted_(std::move(is_wanted)),
      execution_(execution),
      test_(centred, z),
      best_gains_(z.n_genes()) {
    for (std::size_t k = 0; k < groups.size(); ++k) {
        first_scores_.push_back(added_score(groups[k]));
        queue_.emplace(first_scores_[k], k);
    }
}

float Selection::added_score(const Group& group) const {
    float sum = 0;
    for (const GeneFit& fit : group.fits) sum += std::max(0.0F, fit.gain - gain_margin * best_gains_[fit.gene]);
    return group.weight * sum;
}

Members Selection::new_genes(const Group& group, float margin) const {
    Members genes;
    std::vector<float> correlations;
    for (const GeneFit& fit : group.fits) {
        if (const float bar = margin * best_gains_[fit.gene]; bar > 0 && fit.gain <= bar) continue;
        genes.push_back(fit.gene);
        correlations.push_back(fit.correlation);
    }
    return step_members(genes, correlations, z_.n_genes(), moderated_degrees(z_.n_samples));
}

bool Selection::accept_if_significant(Programme programme, std::vector<float> profile) {
    if (execution_.on_progress && !execution_.on_progress({"choosing", 0, 1})) throw Cancelled();
    if (programme.genes.size() < smallest_side || programme.high.empty() ||
        !is_wanted_(programme.genes, programme.high))
        return false;
    programme.evidence = test_.evidence(programme.genes, profile, programme.high);
    if (programme.evidence < least_evidence_) return false;
    test_.accept(std::move(profile));
    accepted_.push_back(std::move(programme));
    return true;
}

void Selection::accept_group(Kind kind, const Group& group, float margin) {
    const Members genes = new_genes(group, margin);
    if (!accept_if_significant({kind, genes, group.high, added_score(group), 0, nullptr}, z_.profile_of(genes))) return;
    for (const GeneFit& fit : group.fits) best_gains_[fit.gene] = std::max(best_gains_[fit.gene], fit.gain);
}

void Selection::take_groups(std::size_t length) {
    while (!queue_.empty()) {
        const std::size_t k = queue_.top().second;
        const float score = added_score(groups_[k]);
        queue_.pop();
        if (score == 0) continue;
        if (!queue_.empty() && score < queue_.top().first) {
            queue_.emplace(score, k);
        } else if (accepted_.size() < length || score >= independent_share * first_scores_[k]) {
            accept_group(Kind::group, groups_[k], gain_margin);
        } else {
            queue_.emplace(score, k);
            return;
        }
    }
}

void Selection::take_clusters(const std::vector<Group>& clusters, std::size_t length) {
    for (auto cluster = clusters.begin(); cluster != clusters.end() && accepted_.size() < length; ++cluster) {
        const std::size_t n = z_.n_samples;
        const auto is_alike = [&](const Programme& earlier) {
            const Members samples = reported_samples(earlier.high, n);
            const std::size_t n_shared = count_shared(samples, cluster->high);
            return n_shared > most_alike * (samples.size() + cluster->high.size() - n_shared);
        };
        if (std::none_of(accepted_.begin(), accepted_.end(), is_alike)) accept_group(Kind::cluster, *cluster, 0);
    }
}

std::size_t Selection::count_in_modules(const Members& genes) const {
    return std::count_if(genes.begin(), genes.end(), [&](Index gene) { return std::isinf(best_gains_[gene]); });
}

// A module takes its genes from the groups that hold them, as it explains them better, but never half of a group.
bool Selection::repeats(const Members& genes) const {
    const auto is_drained = [&](const Programme& earlier) {
        const std::size_t n_shared = earlier.kind == Kind::module ? 0 : count_shared(genes, earlier.genes);
        return n_shared > 0 && 2 * (count_in_modules(earlier.genes) + n_shared) >= earlier.genes.size();
    };
    return count_in_modules(genes) > shared_part * genes.size() ||
           std::any_of(accepted_.begin(), accepted_.end(), is_drained);
}

void Selection::take_modules(std::size_t length) {
    while (accepted_.size() < length && n_modules_tried_ < modules_.size()) {
        const Module& module = modules_[n_modules_tried_++];
        if (repeats(module.genes)) continue;
        const std::vector<float> profile = z_.profile_of(module.genes);
        const Programme programme{Kind::module, module.genes, high_samples(profile), module.score, 0, &module};
        if (!accept_if_significant(programme, profile)) continue;
        for (const Index gene : module.genes) best_gains_[gene] = std::numeric_limits<float>::infinity();
    }
}

}  // namespace genetile::search
