#include "kernels/mode_step.hpp"

#include "kernels/fold_loop.hpp"

// The work on a run of genes is cut into short loops. One long one would wait on its chain of divisions.
// Constant factors are left out of the loops, and applied to the totals.

namespace genetile::kernels {
namespace {

/// Counts are skewed, so the peak of their differences lies beside 0. Per unit of skew and counting noise, it lies this
/// far off as the window sees it, and this far for the discord.
constexpr float window_skew = 0.65F;
constexpr float discord_skew = 0.4F;
/// Keeps the few highest genes of technical replicates from taking all the weight.
constexpr float least_gene_variance = 0.01F;
/// 5 SD. One wild value must not outweigh a gene's other pairs.
constexpr float greatest_square = 25;

/// Padded, since the processor confuses addresses that are a whole number of pages apart.
using RunValues = float[run_length + 80];  // NOLINT(*-avoid-c-arrays)

/// What an unusable gene gets in place of NaN. It then lies far outside any window.
constexpr float vast_difference = 1e15F;
constexpr float vast_noise = 1e9F;

/// The differences of a run of genes between the two samples.
struct alignas(64) Differences {
    /// (a - b) over their mean. Close to the natural log ratio, but unbiased on low counts and finite for a zero.
    RunValues relative;
    RunValues counting;  ///< The part of its variance that is counting noise.

    Differences(ScaledPair pair, std::size_t begin, std::size_t n) {  // NOLINT(*-member-init)
        // Each value enters the mean with the other's variance, which leaves it uncorrelated with the difference. For
        // a, that is one count + dispersion x `level`. All is reckoned in the units of a.
        const float scale_of_b = pair.b.scale / pair.a.scale;
        const float share_of_a = pair.b.one_count / (pair.a.one_count + pair.b.one_count);
        const float share_of_b = pair.a.one_count / (pair.a.one_count + pair.b.one_count);
        const float both_counts = (pair.a.one_count + pair.b.one_count) / pair.a.scale;
        const float knee = both_counts / pair.dispersion;
        for (std::size_t k = 0; k < n; k += lanes<Floats>) {
            const auto a = load<Floats>(pair.a.values + begin + k);
            const Floats b = load<Floats>(pair.b.values + begin + k) * scale_of_b;
            const Floats level = a * share_of_a + b * share_of_b;
            const Floats per_mean = (level + level + knee) / (level * (a + knee + b));
            store(relative + k, min((a - b) * per_mean, broadcast<Floats>(vast_difference)));
            store(counting + k, min(per_mean * both_counts, broadcast<Floats>(vast_noise)));
        }
    }
};

/// Counts are skewed, so the peak of `relative` lies beside its mean by about this much per unit of `counting`.
float skew(const ScaledPair& pair) {
    return (pair.a.one_count - pair.b.one_count) / (pair.a.one_count + pair.b.one_count);
}

/// Where a run of genes lies in the window.
struct alignas(64) Heights {
    RunValues root;       ///< The fourth root of the height: 1 at the centre, and 0 far out.
    RunValues precision;  ///< `reach` over the gene's variance.

    // NOLINTNEXTLINE(*-member-init)
    Heights(const Differences& genes, const ScaledPair& pair, float width, float reach, std::size_t n) {
        const float centre = window_skew * skew(pair) * width / (1 + width);
        const float excess = 2 * pair.dispersion;
        for (std::size_t k = 0; k < n; k += lanes<Floats>) {
            const auto counting = load<Floats>(genes.counting + k);
            const Floats off_centre = load<Floats>(genes.relative + k) - centre * counting;
            const Floats widening = 0.5F + counting;  // low counts are too lumpy for a narrow window
            const Floats per_both = reach / ((counting + excess) * widening);
            store(root + k, max(1.0F - off_centre * off_centre * per_both, Floats{}));
            store(precision + k, per_both * widening);
        }
    }
};

void add_location(ModeSums& sums, const Differences& genes, const Heights& heights, const float* gene_weights,
                  float excess, float low_count_cost, float flat, std::size_t n) {
    const float least_variance = excess + least_gene_variance;
    alignas(64) RunValues worths;
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const auto counting = load<Floats>(genes.counting + k);
        store(worths + k,
              load<Floats>(gene_weights + k) / (least_variance + counting * (1.0F + low_count_cost * counting)));
    }
    sum_run_by_fold(n, {&sums.weight, &sums.score, &sums.slope, &sums.noise, &sums.squared_weight},
                    [&](std::size_t k, Floats* totals) {
                        const auto counting = load<Floats>(genes.counting + k);
                        const auto relative = load<Floats>(genes.relative + k);
                        const auto root = load<Floats>(heights.root + k);
                        const Floats cubed = (load<Floats>(worths + k) * root) * (root * root);
                        const Floats weight = cubed * root;
                        // Far out, `relative` grows more slowly than the log ratio.
                        const Floats steepness =
                            max(flat - relative * relative * load<Floats>(heights.precision + k), Floats{});
                        totals[0] += weight;
                        totals[1] += weight * relative;
                        totals[2] += cubed * ((root - 8.0F / 9) * steepness);
                        totals[3] += weight * weight * counting;
                        totals[4] += weight * weight;
                    });
}

void add_dispersion(DispersionSums& sums, const Differences& genes, const Heights& heights, const float* gene_weights,
                    float width, std::size_t n) {
    const float narrowness = 0.5F / width;
    sum_run_by_fold(n, {&sums.weight, &sums.squares, &sums.share}, [&](std::size_t k, Floats* totals) {
        const auto relative = load<Floats>(genes.relative + k);
        const auto precision = load<Floats>(heights.precision + k);
        const auto root = load<Floats>(heights.root + k);
        const Floats part = root * root * precision;
        const Floats weight = load<Floats>(gene_weights + k) * part * part;
        const Floats share = weight * precision;
        const Floats narrowing = 1.0F + narrowness / (0.5F + load<Floats>(genes.counting + k));
        totals[0] += weight;
        totals[1] += share * relative * (relative * narrowing);
        totals[2] += share;
    });
}

ModeSums sum(const ScaledPair& pair, const Window& window) {
    ModeSums sums{};
    const float excess = 2 * pair.dispersion;
    const float reach = 0.0625F / window.width;  // (1 - x / 8)^4 is close to exp(-x / 2), and `widening` is halved
    const float flat = 4 * reach / excess;
    for_each_run(pair.n_genes, [&](std::size_t begin, std::size_t n) {
        const Differences genes(pair, begin, n);
        const Heights heights(genes, pair, window.width, reach, n);
        add_location(sums, genes, heights, window.gene_weights + begin, excess, window.low_count_cost, flat, n);
        if (window.dispersion_weights == nullptr) return;
        add_dispersion(sums.dispersion, genes, heights, window.dispersion_weights + begin, window.width, n);
    });
    const float to_share = excess / reach;
    for (std::size_t fold = 0; fold < n_folds; ++fold) {
        sums.slope[fold] *= 9 / flat;
        sums.noise[fold] += excess * sums.squared_weight[fold];
        sums.dispersion.weight[fold] *= to_share * to_share;
        sums.dispersion.squares[fold] *= to_share * to_share / reach;
        sums.dispersion.share[fold] *= to_share * to_share * to_share;
    }
    return sums;
}

void add_discord(const ScaledPair& pair, float lumpiness, float* squares, float* weights) {
    const float centre = discord_skew * skew(pair);
    const float excess = 2 * pair.dispersion;
    const auto most = broadcast<Floats>(greatest_square);
    // By value, or each store would have all of these loaded again.
    for_each_run(pair.n_genes, [=](std::size_t begin, std::size_t n) {
        const Differences genes(pair, begin, n);
        for (std::size_t k = 0; k < n; k += lanes<Floats>) {
            const auto counting = load<Floats>(genes.counting + k);
            const Floats off_centre = load<Floats>(genes.relative + k) - centre * counting;
            const Floats precision = where(counting < vast_noise, 1.0F / (counting + excess));
            const Floats share = excess * precision;
            Floats square = min(off_centre * off_centre * precision, most);
            if (lumpiness > 0) square = 1.0F + (square - 1.0F) / (1.0F + lumpiness * counting);
            store(squares + begin + k, load<Floats>(squares + begin + k) + share * square);
            store(weights + begin + k, load<Floats>(weights + begin + k) + share);
        }
    });
}

}  // namespace

ModeKernels ModeKernels::built_for(ThisSet) { return {kernels::sum, kernels::add_discord}; }

}  // namespace genetile::kernels
