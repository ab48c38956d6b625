#include "bicluster/programmes/evidence.hpp"

#include "bicluster/programmes/constants.hpp"
#include "bicluster/programmes/groups.hpp"
#include "common/order.hpp"
#include "genetile/bicluster.hpp"

// Each gene counts for the lesser of two gains. The one from standardized values is blind to the samples' levels and to
// earlier programmes. The one from ranks is blind to outliers, and takes a tie for no evidence.

namespace genetile::search {
namespace {

/// Of `n_rivals` genes, the chance that k have a p-value of p or less is at most `choose(n_rivals, k) * p^k` (Berk and
/// Jones). Returns minus its log at the best k. The rivals are the first genes, and a gain is minus the log of a
/// p-value. `order` is by falling gain.
double berk_jones(const Members& genes, const std::vector<float>& gains, const Members& order, std::size_t n_rivals) {
    double best = 0;
    std::size_t count = 0;
    for (const Index k : order) {
        if (genes[k] >= n_rivals) continue;
        ++count;
        best = std::max(best, static_cast<double>(count) * gains[k] - log_choose(n_rivals, count));
    }
    return best;
}

Members falling(const std::vector<float>& values) { return highest(values.data(), values.size(), values.size()); }

/// What restores a row's length once a profile with this correlation is regressed out.
float restoring(float correlation) {
    constexpr float rounding = 1e-3F;
    return 1 / std::sqrt(std::max(1 - correlation * correlation, rounding));
}

/// After this, products are partial correlations given the nearest earlier programme.
std::vector<float> explain_away(const std::vector<float>& row, const std::vector<float>& nearest) {
    const float correlation = dot(row.data(), nearest.data(), row.size());
    const float scale = restoring(correlation);
    std::vector<float> residual(row.size());
    add_scaled(residual.data(), row.data(), scale, row.size());
    add_scaled(residual.data(), nearest.data(), -correlation * scale, row.size());
    return residual;
}

/// The correlation of a row with the sum of those before it, which it then joins.
float correlate_and_add(const std::vector<float>& row, std::vector<float>& sum) {
    const float length = std::sqrt(dot(sum.data(), sum.data(), sum.size()));
    const float correlation = length > 0 ? dot(row.data(), sum.data(), sum.size()) / length : 0;
    add_scaled(sum.data(), row.data(), 1, sum.size());
    return correlation;
}

}  // namespace

const Ranks& ProgrammeTest::ranks_of(Index gene) {
    if (ranks_[gene].empty()) ranks_[gene] = Ranks(centred_[z_.sources[gene]], z_.n_samples);
    return ranks_[gene];
}

double ProgrammeTest::evidence(const Members& genes, const std::vector<float>& profile, const Members& high) {
    const std::size_t n = z_.n_samples;
    const std::vector<float> none(n);
    const std::vector<float>* nearest = &none;
    float likeness = 0;
    for (const std::vector<float>& earlier : accepted_) {
        if (const float r = dot(earlier.data(), profile.data(), n); r > likeness) {
            likeness = r;
            nearest = &earlier;
        }
    }
    const std::vector<float> fits = z_.products(genes, profile);
    Members best_first = highest(fits.data(), fits.size(), std::max(n_markers, most_tested_cells / n));
    for (Index& place : best_first) place = genes[place];
    return std::max(step_evidence(best_first, high, *nearest), correlation_evidence(best_first, *nearest)) -
           std::log(2.0);
}

double ProgrammeTest::step_evidence(const Members& genes, const Members& high, const std::vector<float>& nearest) {
    const std::size_t n = z_.n_samples;
    const std::size_t n_genes = z_.n_genes();
    // Which samples, how many samples, and how many genes among how many.
    const double price = log_choose(n, high.size()) + std::log(2.0 * n * n_genes);
    std::vector<float> gains = z_.products(genes, explain_away(step_of(high, n), nearest));
    const std::vector<float> explained = z_.products(genes, nearest);
    for (std::size_t k = 0; k < genes.size(); ++k)
        gains[k] = gain_of(gains[k] * restoring(explained[k]), moderated_degrees(n));
    const double by_values = berk_jones(genes, gains, falling(gains), n_genes);
    if (by_values <= price) return by_values - price;

    std::vector<float> is_high(n);
    for (const Index sample : high) is_high[sample] = 1;
    for (std::size_t k = 0; k < genes.size(); ++k)
        gains[k] = std::min(gains[k], static_cast<float>(ranks_of(genes[k]).overlap_gain(is_high, high.size())));
    // Reordering leaves a gene's variance as it is, so this test may be confined to the most variable genes, which come
    // first. That is what lets three samples against three be significant.
    const Members order = falling(gains);
    double by_ranks = 0;
    for (std::size_t n_rivals = n_genes; n_rivals >= smallest_side; n_rivals /= 2)
        by_ranks = std::max(by_ranks, berk_jones(genes, gains, order, n_rivals));
    return std::min(by_values, by_ranks) - price;
}

// The first gene sets the profile. Each further one is tested against those before it, at the price of BIC.
double ProgrammeTest::correlation_evidence(const Members& genes, const std::vector<float>& nearest) {
    const std::size_t n = z_.n_samples;
    const double naming = std::log(static_cast<double>(z_.n_genes()));
    const double log_n = std::log(static_cast<double>(n));
    std::vector<float> residual_sum(n);
    std::vector<float> rank_sum(n);
    double total = -naming;
    for (std::size_t k = 0; k < std::min(genes.size(), n_markers); ++k) {
        const Ranks& ranks = ranks_of(genes[k]);
        const auto n_untied = static_cast<double>(ranks.n_untied());
        const double gain =
            std::min(gain_of(correlate_and_add(explain_away(z_.sum({genes[k]}, {}), nearest), residual_sum), n - 3.0),
                     gain_of(correlate_and_add(ranks.as_profile(), rank_sum), n_untied - 1));
        // No order of n values is rarer than 1 in n factorial.
        total += std::max(0.0, std::min(gain, n_untied * (log_n - 1)) - naming - log_n / 2);
    }
    return total;
}

}  // namespace genetile::search
