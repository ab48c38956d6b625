#include "bicluster/programmes/groups.hpp"

#include <set>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"
#include "genetile/bicluster.hpp"
#include "parallel.hpp"

namespace genetile::search {

double moderated_degrees(std::size_t n_samples) { return static_cast<double>(n_samples) - 1 + prior_degrees; }

GroupSearch::GroupSearch(const Standardized& z, const Components& components, double price, const Execution& execution)
    : z_(z), components_(components), loadings_(components.pool_loadings()), price_(price), execution_(execution) {}

std::vector<float> GroupSearch::fit(Group& group, const float* correlations) const {
    const std::size_t n_genes = components_.n_pooled;
    const std::size_t n = z_.n_samples;
    const double degrees = moderated_degrees(n);
    const float least_correlation = correlation_for(price_, degrees);
    Members markers = highest(correlations, n_genes, n_markers);
    if (correlations[markers.front()] <= least_correlation) return {};
    const auto gain_at = [&](Index gene) { return gain_of(correlations[gene], degrees) - static_cast<float>(price_); };
    const float bar = member_share * correlations[markers[std::min(seed_size, markers.size()) - 1]];
    const Members near = reaching(correlations, n_genes, std::min(least_correlation, bar));
    group.fits.reserve(near.size());
    for (const Index gene : near) group.fits.push_back({gene, correlations[gene], gain_at(gene)});

    while (correlations[markers.back()] <= least_correlation) markers.pop_back();
    std::vector<float> gains(markers.size());
    std::transform(markers.begin(), markers.end(), gains.begin(), gain_at);
    std::vector<float> profile = z_.sum(markers, gains);
    normalize(profile.data(), n);
    float sharpness = 0;
    for (const Index sample : group.high) sharpness += profile[sample];
    sharpness /= step_length(group.high.size(), n);
    group.weight = std::pow(sharpness, sharpness_power) * (is_on(group.high.size(), n) ? 1 : off_weight);
    return profile;
}

std::vector<Group> GroupSearch::grow(std::vector<Members> seeds, unsigned n_refinements) const {
    const Table& axes = components_.axes;
    std::vector<Group> groups;
    std::set<Members> seen;
    for (unsigned round = 0; round <= n_refinements; ++round) {
        const std::size_t first = groups.size();
        for (Members& high : seeds) {
            const bool is_split = high.size() >= smallest_side && high.size() + smallest_side <= z_.n_samples;
            if (is_split && seen.insert(high).second) groups.push_back({std::move(high), {}});
        }
        seeds.assign(groups.size() - first, {});
        // The axes are centred, so a step's product with them is their sum over its high samples.
        Table steps(seeds.size(), axes.n_columns());
        parallel_rows(seeds.size(), z_.n_samples, execution_, "finding programmes", [&](std::size_t k) {
            const Members& high = groups[first + k].high;
            add_scaled(steps[k], sum_of_rows(axes, high).data(), 1 / step_length(high.size(), z_.n_samples),
                       axes.n_columns());
        });
        loadings_.for_each_row(steps, execution_, [&](std::size_t k, const float* correlations) {
            const std::vector<float> profile = fit(groups[first + k], correlations);
            if (round < n_refinements && !profile.empty()) seeds[k] = high_samples(profile);
        });
    }
    return groups;
}

}  // namespace genetile::search
