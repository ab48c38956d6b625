#include "centralize/mode.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "centralize/doubt.hpp"
#include "centralize/laplacian.hpp"
#include "centralize/mode_constants.hpp"
#include "centralize/mode_fit.hpp"

namespace genetile::centralization {
namespace {

using namespace tuning;

GeneValues product(GeneValues a, const GeneValues& b) {
    std::transform(a.begin(), a.end(), b.begin(), a.begin(), std::multiplies<>());
    return a;
}

double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// All the genes, or a draw from them.
struct Genes {
    Columns columns;
    GeneValues level_weights;
    bool counts;

    [[nodiscard]] Genes draw(std::size_t n_wanted, const Execution& execution) const {
        if (columns.n_genes() <= n_wanted && !columns.has_pools()) return *this;
        GeneDraw drawn = draw_genes(level_weights, n_wanted);
        Genes some{columns, std::move(drawn.weights), counts};
        some.columns.keep_genes(drawn.genes, execution);
        return some;
    }

    [[nodiscard]] double total_weight() const {
        return std::accumulate(level_weights.begin(), level_weights.end(), 0.0);
    }

    /// With many samples, a few pairs of each tell as much as all.
    [[nodiscard]] Steadiness steadiness(const ModeFit& fit, PairCount pairs, const Execution& execution) const {
        const std::size_t n = columns.n_samples();
        return weigh_by_discord(fit.discord(columns, std::clamp(n, pairs.least, pairs.most), execution), level_weights,
                                n);
    }

    /// The noise of low counts is known. For other data, only the level hints at it.
    [[nodiscard]] Focus broad(const GeneValues& steady) const {
        return {broad_width, 0, counts ? steady : product(steady, level_weights), {}};
    }

    [[nodiscard]] Focus sharp(const Steadiness& steady) const {
        return {sharp_width, sharp_low_count_cost, product(steady.strict, level_weights), {}, steady.feedback};
    }
};

/// Repeats `step` until it moves the factors and the dispersions by little.
template <typename Step>
void settle(ModeFit& fit, Stage stage, const Step& step) {
    fit.begin_stage();
    for (int round = 0; round < stage.max_rounds; ++round) {
        const ModeFit::Movement moved = step();
        const bool factors_rest = moved.factors < stage.tolerance && moved.farthest < farthest_final_step;
        if (factors_rest && moved.dispersions < stage.tolerance * dispersion_tolerance) return;
    }
}

/// These rounds also find the pairs' dispersions.
void warm_up_broad(ModeFit& fit, const Genes& genes, const Execution& execution) {
    Focus focus = genes.broad(GeneValues(genes.columns.length(), 1));
    focus.dispersion_weights = genes.level_weights;
    settle(fit, broad_warm_up, [&] { return fit.step(genes.columns, focus, execution); });
}

void warm_up_sharp(ModeFit& fit, const Genes& genes, const Execution& execution) {
    settle(fit, sharp_warm_up, [&] {
        Steadiness steadiness = genes.steadiness(fit, sharp_discord_pairs, execution);
        Focus focus = genes.sharp(steadiness);
        // Regulated genes would inflate the dispersions, but the full weights would shrink them round after round.
        for (float& weight : steadiness.strict) weight = std::sqrt(weight);
        focus.dispersion_weights = product(steadiness.strict, genes.level_weights);
        return fit.step(genes.columns, focus, execution);
    });
}

/// For each sample, how far to go from the broad fit to the sharp one, from 0 to 1.
std::vector<double> trust_in_sharp(const ModeFit& broad, const ModeFit& sharp, std::size_t n,
                                   const Execution& execution) {
    std::vector<PairRatio> gaps = sharp.comparison().pairs;
    for (std::size_t k = 0; k < gaps.size(); ++k) gaps[k].log2_ratio -= broad.comparison().pairs[k].log2_ratio;
    const Solution gap = solve_pairs(n, gaps, sharp.comparison().influences, Effort::rough, execution);
    std::vector<double> scores(n);
    for (std::size_t k = 0; k < n; ++k) {
        scores[k] = std::pow(gap.log2_factors[k] / std::hypot(gap.standard_errors[k], negligible_gap), 2);
    }
    return beyond_chance(std::move(scores));
}

/// `inflation` widens the errors of the sharp fit.
Comparison blend(Comparison broad, const Comparison& sharp, double inflation, const std::vector<double>& trust) {
    for (std::size_t k = 0; k < broad.pairs.size(); ++k) {
        PairRatio& pair = broad.pairs[k];
        const double share = std::max(trust[pair.a], trust[pair.b]);
        const auto mix = [&](auto& from, double to) { from += share * (to - from); };
        mix(pair.log2_ratio, sharp.pairs[k].log2_ratio);
        mix(pair.variance, sharp.pairs[k].variance);
        mix(broad.gene_variances[k], sharp.gene_variances[k]);
        for (std::size_t fold = 0; fold < n_folds; ++fold)
            mix(broad.influences[k][fold], inflation * sharp.influences[k][fold]);
    }
    return broad;
}

GeneValues blend(GeneValues broad, const GeneValues& sharp, double trust) {
    std::transform(broad.begin(), broad.end(), sharp.begin(), broad.begin(),
                   [&](float from, float to) { return static_cast<float>(from + (trust * (to - from))); });
    return broad;
}

}  // namespace

Comparison compare_by_mode(const Columns& columns, const Graph& graph, bool counts, const Execution& execution) {
    const std::size_t n = columns.n_samples();
    const Genes all{columns, weigh_by_level(columns, counts, execution), counts};
    Genes few = all.draw(n_warm_up_genes, execution);
    ModeFit broad(columns, graph.pairs, counts);
    warm_up_broad(broad, few, execution);
    const bool draws_suffice = broad.links_all();
    if (!draws_suffice) {
        few = all;
        broad = ModeFit(columns, graph.pairs, counts);
        warm_up_broad(broad, few, execution);
    }
    ModeFit sharp = broad;
    warm_up_sharp(sharp, few, execution);
    const double inflation = 1 / (1 - std::min(sharp.persistence(), greatest_persistence));

    const Steadiness steadiness = all.steadiness(sharp, broad_discord_pairs, execution);
    const Focus lenient = all.broad(steadiness.lenient);
    // A broad fit that is plainly biased will hardly count, so it need not see the other genes.
    const bool drawn = few.columns.n_genes() < columns.n_genes();
    const bool outvoted = drawn && mean(trust_in_sharp(broad, sharp, n, execution)) > decisive_trust;
    if (!outvoted) settle(broad, broad_finish, [&] { return broad.step(columns, lenient, execution); });

    // A sharp fit that has seen all genes, and does not count, need not be finished.
    std::vector<double> trust = drawn ? std::vector<double>(n, 1) : trust_in_sharp(broad, sharp, n, execution);
    if (*std::max_element(trust.begin(), trust.end()) > 1 - decisive_trust) {
        const bool affordable = columns.n_genes() * graph.pairs.size() <= affordable_differences;
        const bool has_all_common = columns.has_pools() && all.total_weight() <= n_warm_up_genes;
        const std::size_t n_wanted = affordable && outvoted ? columns.n_genes() : n_sharp_genes;
        const Genes many = !draws_suffice || has_all_common ? few : all.draw(n_wanted, execution);
        settle(sharp, affordable ? thorough_finish : sharp_finish, [&] {
            const Focus focus = many.sharp(many.steadiness(sharp, sharp_discord_pairs, execution));
            const double moved = sharp.step(many.columns, focus, execution).factors;
            trust = trust_in_sharp(broad, sharp, n, execution);
            return ModeFit::Movement{moved * mean(trust), 0, 0};
        });
    }

    Comparison result = blend(broad.comparison(), sharp.comparison(), inflation, trust);
    result.gene_weights = blend(lenient.gene_weights, all.sharp(steadiness).gene_weights, mean(trust));
    const std::vector<double> plain = plain_ratios(columns, graph.pairs, counts, execution);
    if (counts) shrink_weak_pairs(result, columns, graph, plain, execution);
    estimate_biases(result, plain, sharp.noise(), n);
    return result;
}

}  // namespace genetile::centralization
