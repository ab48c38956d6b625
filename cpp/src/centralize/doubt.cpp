#include "centralize/doubt.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "centralize/mode_constants.hpp"

namespace genetile::centralization {
namespace {

double ratio_over_present(const float* a, const float* b, std::size_t n_genes) {
    double total_a = 0;
    double total_b = 0;
    for (std::size_t gene = 0; gene < n_genes; ++gene) {
        const bool present = !std::isnan(a[gene] + b[gene]);
        total_a += present ? a[gene] : 0;
        total_b += present ? b[gene] : 0;
    }
    return total_a / total_b;
}

/// The dispersion of the genes that are well measured in both samples, from the weighted median of their distances to
/// the pair's ratio. Unlike the window's dispersion, it does not rise when some genes are switched on.
double shared_dispersion(const Columns& columns, const PairRatio& pair, const float* values_a, const float* values_b) {
    const Column& a = columns[pair.a];
    const Column& b = columns[pair.b];
    constexpr std::size_t n_bins = 128;
    constexpr double bins_per_unit = 32;
    constexpr double median_of_normal = 0.6745;
    const double unit_a = std::exp2(a.offset);
    const double unit_b = std::exp2(b.offset);
    const double centre = pair.log2_ratio / log2_of_e;
    std::array<double, n_bins> bins{};
    double all = 0;
    double counting = 0;
    for (std::size_t word = 0; word < a.usable.size(); ++word) {
        for (std::uint32_t bits = a.usable[word] & b.usable[word]; bits != 0; bits &= bits - 1) {
            const std::size_t gene = (word * 32) + __builtin_ctz(bits);
            if (columns.is_pool(gene)) continue;
            const double count_a = values_a[gene] * unit_a;
            const double count_b = values_b[gene] * unit_b;
            const double noise = (1 / count_a) + (1 / count_b);
            const double root = 1 / (1 + (noise / tuning::telling_noise));
            const double distance = std::abs(std::log(count_a / count_b) - centre);
            bins[static_cast<std::size_t>(std::fmin(distance * bins_per_unit, n_bins - 1))] += root * root;
            all += root * root;
            counting += root * root * noise;
        }
    }
    std::partial_sum(bins.begin(), bins.end(), bins.begin());
    const auto bin = std::lower_bound(bins.begin(), bins.end(), all / 2) - bins.begin();
    const double spread = (static_cast<double>(bin) + 0.5) / bins_per_unit / median_of_normal;
    return std::fmax(0, (spread * spread) - (counting / all)) / 2;
}

/// How many genes outside the pools each pair shares. The sharp fit rests on those alone.
std::vector<std::uint32_t> single_genes_shared(const Columns& columns, const Graph& graph) {
    if (!columns.has_pools()) return graph.n_shared;
    std::vector<std::uint32_t> is_single(columns.length() / 32);
    for (std::size_t gene = 0; gene < columns.n_genes(); ++gene) {
        if (!columns.is_pool(gene)) is_single[gene / 32] |= 1U << (gene % 32);
    }
    std::vector<std::uint32_t> counts(graph.pairs.size());
    for (std::size_t k = 0; k < counts.size(); ++k) {
        const std::vector<std::uint32_t>& a = columns[graph.pairs[k].a].usable;
        const std::vector<std::uint32_t>& b = columns[graph.pairs[k].b].usable;
        for (std::size_t word = 0; word < a.size(); ++word)
            counts[k] += __builtin_popcount(a[word] & b[word] & is_single[word]);
    }
    return counts;
}

}  // namespace

std::vector<double> plain_ratios(const Columns& columns, const std::vector<PairRatio>& pairs, bool counts,
                                 const Execution& execution) {
    std::vector<double> ratios(pairs.size());
    std::vector<PairRatio> incomplete;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        ratios[k] = counts ? columns[pairs[k].a].total / columns[pairs[k].b].total : 1;
        if (!std::isnan(ratios[k])) continue;
        incomplete.push_back(pairs[k]);
        places.push_back(k);
    }
    for_each_pair(columns, incomplete, execution, [&](std::size_t k, const float* a, const float* b, unsigned) {
        ratios[places[k]] = ratio_over_present(a, b, columns.n_genes());
    });
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        ratios[k] = std::log2(ratios[k]) + (columns[pairs[k].a].offset - columns[pairs[k].b].offset);
    }
    return ratios;
}

void shrink_weak_pairs(Comparison& comparison, const Columns& columns, const Graph& graph,
                       const std::vector<double>& plain, const Execution& execution) {
    std::vector<PairRatio>& pairs = comparison.pairs;
    const auto window_dispersion = [&](std::size_t k) {
        return comparison.gene_variances[k] / (2 * log2_of_e * log2_of_e);
    };
    const std::vector<std::uint32_t> n_telling = single_genes_shared(columns, graph);
    const auto weakness = [&](std::size_t k, double dispersion) {
        const double n_shared = graph.n_shared[k];
        const double overlap =
            n_shared / static_cast<double>(std::min(columns[pairs[k].a].n_usable, columns[pairs[k].b].n_usable));
        const double gap = pairs[k].log2_ratio - plain[k];
        const double discordance = dispersion / (overlap * overlap);
        const double scarcity = std::pow(tuning::few_shared_genes / std::max(n_telling[k], 1U), 2);
        return (pairs[k].variance * discordance * discordance / tuning::weak_evidence) +
               ((1 - overlap) * scarcity * scarcity * gap * gap);
    };
    std::vector<std::size_t> doubtful;
    for (std::size_t k = 0; k < pairs.size(); ++k) {
        if (weakness(k, window_dispersion(k)) > tuning::negligible_weakness) doubtful.push_back(k);
    }
    if (doubtful.empty()) return;

    // One pair says little about the dispersion of its shared genes, so the doubtful ones are judged together.
    std::vector<PairRatio> some;
    for (std::size_t k = 0; k < doubtful.size(); k += 1 + (doubtful.size() / tuning::n_doubtful_pairs)) {
        some.push_back(pairs[doubtful[k]]);
    }
    std::vector<double> shared(some.size());
    for_each_pair(columns, some, execution, [&](std::size_t k, const float* a, const float* b, unsigned) {
        shared[k] = shared_dispersion(columns, some[k], a, b);
    });
    const double most = tuning::shared_dispersion_margin * std::accumulate(shared.begin(), shared.end(), 0.0) /
                        static_cast<double>(shared.size());
    for (const std::size_t k : doubtful) {
        const double kept = 1 / (1 + weakness(k, std::min(most, window_dispersion(k))));
        pairs[k].log2_ratio = plain[k] + (kept * (pairs[k].log2_ratio - plain[k]));
    }
}

void estimate_biases(Comparison& comparison, const std::vector<double>& plain, const std::vector<float>& noise,
                     std::size_t n_samples) {
    comparison.biases.resize(plain.size());
    const auto freedom = static_cast<double>(n_samples - 1);
    const double rate = tuning::remaining_bias + (tuning::remaining_bias_of_few / (freedom * std::sqrt(freedom)));
    for (std::size_t k = 0; k < plain.size(); ++k) {
        const double variance = std::min(noise[k], 1.0F);
        const double share = std::min(tuning::greatest_remaining_share, rate * variance * std::sqrt(variance));
        comparison.biases[k] = share * (plain[k] - comparison.pairs[k].log2_ratio);
    }
}

std::vector<double> beyond_chance(std::vector<double> scores) {
    const auto n = static_cast<double>(scores.size());
    double mean_score = 0;
    for (const double score : scores) mean_score += std::min(score, tuning::greatest_score) / n;
    // Regulation shows as a moderate gap in many samples, or a large one in a few.
    const double freedom = n - 1;
    const double mean_limit =
        1 + (tuning::mean_score_deviations * std::sqrt(2 / freedom)) + (tuning::mean_score_tail / (freedom * freedom));
    for (double& score : scores) {
        const double excess = std::max({1.0, mean_score / mean_limit, score / tuning::single_score_limit});
        score = 1 - (1 / (excess * excess));
    }
    return scores;
}

}  // namespace genetile::centralization
