#include "centralize/gene_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "centralize/mode_constants.hpp"
#include "centralize/selection.hpp"
#include "kernels/column_values.hpp"
#include "parallel.hpp"
#include "random.hpp"

namespace genetile::centralization {
namespace {

using namespace tuning;

/// The mean less the mean absolute deviation. Unlike the mean, it hardly rises when some samples induce the gene.
GeneValues resting_levels(const Columns& columns, bool counts, const Execution& execution) {
    const std::size_t n = std::min(columns.n_samples(), n_level_samples);  // their order is as good as random
    std::vector<float> shares(n, 1);
    for (std::size_t k = 0; k < n && counts; ++k) {
        shares[k] = static_cast<float>(std::exp2(std::clamp(columns[k].offset - columns[0].offset, -60.0, 60.0) / 2));
    }
    const float sum = std::accumulate(shares.begin(), shares.end(), 0.0F);
    for (float& share : shares) share /= sum;

    // Values below `floors` add nothing, so a sparse sample costs only what it stores.
    const auto add = kernels::select<kernels::ColumnKernels>().add_excess;
    const auto mean_excess = [&](const GeneValues& floors) {
        return sum_in_chunks(n, columns.length(), execution, [&](std::size_t begin, std::size_t end, float* sums) {
            for (std::size_t k = begin; k < end; ++k) {
                add(columns[k].values.data(), columns[k].sparse ? columns[k].genes.data() : nullptr,
                    columns[k].values.size(), floors.data(), shares[k], sums);
            }
        });
    };
    const GeneValues means = mean_excess(GeneValues(columns.length()));
    GeneValues levels = mean_excess(means);  // half the mean absolute deviation
    for (std::size_t g = 0; g < levels.size(); ++g) {
        levels[g] = std::max(means[g] - (2 * levels[g]), means[g] * least_resting_share);
    }
    return levels;
}

/// The level that gets half the weight.
float half_weight_level(const GeneValues& levels) {
    GeneValues expressed;
    std::copy_if(levels.begin(), levels.end(), std::back_inserter(expressed), [](float level) { return level > 0; });
    if (expressed.empty()) return 1;
    Selector selector;
    const auto level_at = [&](double share) {
        const auto rank = static_cast<std::size_t>(share * static_cast<double>(expressed.size() - 1));
        return selector.select(expressed.data(), expressed.size(), rank, rank).first;
    };
    const float cap = level_at(level_cap_quantile);
    double sum = 0;
    double sum_of_roots = 0;
    for (const float level : expressed) {
        sum += std::min(level, cap);
        sum_of_roots += std::sqrt(std::min(level, cap));
    }
    return std::min(level_at(half_weight_quantile),
                    static_cast<float>(std::pow(sum / sum_of_roots, 2) * half_weight_share));
}

float cutoff(float ratio) { return 1 / (1 + ((ratio * ratio) * (ratio * ratio))); }

/// The discord at which `cutoff` keeps the given share of the weight.
float discord_keeping(double share, const GeneValues& discord, const GeneValues& weights) {
    const std::size_t step = (discord.size() / 2048) | 1U;
    float threshold = 1;
    for (int round = 0; round < 30; ++round) {
        double kept = 0;
        double all = 0;
        for (std::size_t gene = 0; gene < discord.size(); gene += step) {
            if (std::isnan(discord[gene])) continue;
            kept += weights[gene] * cutoff(std::min(discord[gene] / threshold, 1e6F));
            all += weights[gene];
        }
        const double change = std::clamp((share * all + 1e-30) / (kept + 1e-30), 0.25, 4.0);
        threshold *= static_cast<float>(std::pow(change, 0.7));
        if (std::abs(change - 1) < 0.01 || threshold < 0.01F) break;
    }
    return threshold;
}

}  // namespace

GeneValues sum_in_chunks(std::size_t n_items, std::size_t length, const Execution& execution, const ChunkAdder& add) {
    // The chunks do not depend on the threads, so neither does the rounding.
    constexpr std::size_t most_chunks = 32;
    constexpr std::size_t least_items = 16;
    const std::size_t n_chunks = std::clamp<std::size_t>(n_items / least_items, 1, most_chunks);
    std::vector<GeneValues> sums(n_chunks);
    parallel_for(n_chunks, execution, "weighing genes", [&](std::size_t chunk, unsigned) {
        sums[chunk].resize(length);
        add(chunk * n_items / n_chunks, (chunk + 1) * n_items / n_chunks, sums[chunk].data());
    });
    for (std::size_t chunk = 1; chunk < n_chunks; ++chunk) {
        std::transform(sums[0].begin(), sums[0].end(), sums[chunk].begin(), sums[0].begin(), std::plus<>());
    }
    return std::move(sums[0]);
}

GeneValues weigh_by_level(const Columns& columns, bool counts, const Execution& execution) {
    if (columns.has_pools()) {  // the other genes all lie far above the typical level
        GeneValues weights(columns.length());
        for (std::size_t gene = 0; gene < columns.n_genes(); ++gene) {
            weights[gene] = columns.is_pool(gene) ? pool_weight : 1;
        }
        return weights;
    }
    GeneValues weights = resting_levels(columns, counts, execution);
    const float half = half_weight_level(weights) * (counts ? 1 : half_weight_without_counts);
    for (std::size_t gene = 0; gene < columns.n_genes(); ++gene) {
        weights[gene] = weights[gene] > 0 ? weights[gene] / (weights[gene] + half) : unseen_weight;
    }
    return weights;
}

GeneDraw draw_genes(const GeneValues& weights, std::size_t n_wanted) {
    // Genes of this weight or more are certain to be drawn.
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const auto certain = static_cast<float>(sum / static_cast<double>(n_wanted));
    GeneDraw draw;
    Random random(0);
    for (std::uint32_t gene = 0; gene < weights.size(); ++gene) {
        if (weights[gene] <= certain * random.uniform()) continue;
        draw.genes.push_back(gene);
        draw.weights.push_back(std::max(weights[gene], certain) / std::max(1.0F, certain));
    }
    draw.weights.resize(padded_length(draw.genes.size()));
    return draw;
}

Steadiness weigh_by_discord(const GeneValues& discord, const GeneValues& level_weights, std::size_t n_samples) {
    const float threshold = discord_keeping(steady_share, discord, level_weights);
    const auto freedom = static_cast<float>(n_samples - 1);
    const float strict_trust = freedom / (freedom + sharp_prior_samples);
    const float lenient_trust = (freedom - 1) / (freedom + broad_prior_samples);

    Steadiness steadiness{GeneValues(discord.size()), GeneValues(discord.size())};
    double kept = 1e-30;
    double yielding = 0;
    for (std::size_t gene = 0; gene < discord.size(); ++gene) {
        const float ratio = std::isnan(discord[gene]) ? 1 : discord[gene] / threshold;
        const float strict = cutoff(1 + (strict_trust * (ratio - 1)));
        steadiness.strict[gene] = strict < 1e-6F ? 0 : strict;  // or its square would be subnormal, and slow
        steadiness.lenient[gene] = 1 / (1 + (lenient_trust * std::max(0.0F, (ratio / usual_discord) - 1)));
        kept += level_weights[gene] * strict;
        yielding += level_weights[gene] * strict * (1 - strict) * ratio / (1 + (strict_trust * (ratio - 1)));
    }
    // The cutoff falls with the eighth power of a difference.
    steadiness.feedback = std::min(greatest_feedback, 8 * strict_trust * yielding / kept / freedom);
    return steadiness;
}

}  // namespace genetile::centralization
