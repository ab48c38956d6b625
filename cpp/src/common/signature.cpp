#include "genetile/signature.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "common/nonzeros.hpp"
#include "common/shifts.hpp"
#include "common/signature_check.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
/// Any two genes, or any two samples, lie on some profile.
constexpr double least_for_a_profile = 3;
/// So many samples on either side tell whether a profile fits.
constexpr std::size_t most_samples_for_a_profile = 500;

using Numbers = std::vector<double>;

void require_within(const std::vector<Index>& positions, std::size_t length) {
    require(std::all_of(positions.begin(), positions.end(), [length](Index position) { return position < length; }),
            "a gene or sample lies outside the matrix");
}

void require_references_fit(const Signatures& signatures, std::size_t n_rows) {
    const std::vector<Index>& genes = signatures.reference_genes;
    require_within(genes, n_rows);
    require(std::adjacent_find(genes.begin(), genes.end(), std::greater_equal<>()) == genes.end(),
            "the reference genes must ascend");
    require(signatures.reference_means.size() == genes.size(), "each reference gene needs a mean");
}

/// Calls `visit(k, sample, value)` for each value of each gene, where `k` counts along the genes.
template <typename Visit>
void for_each_value(const GeneRows& rows, const std::vector<Index>& genes, const Visit& visit) {
    Numbers row;
    for (std::size_t k = 0; k < genes.size(); ++k) {
        rows.expand(genes[k], row);
        for (std::size_t sample = 0; sample < row.size(); ++sample) {
            if (!std::isnan(row[sample])) visit(k, sample, row[sample]);
        }
    }
}

double inside_mean(const Signature& signature, std::size_t k) { return signature.baselines[k] + signature.effects[k]; }

/// The sums over a signature's genes that make a sample's score by level.
struct LevelSums {
    double changes = 0;
    double weights = 0;
    /// How much of those two a member of the bicluster owes to its own part in the effects, for a leverage of 1.
    double own_changes = 0;
    double own_weights = 0;
    double typical = 0;
    double squares = 0;
    double n_genes = 0;

    void add(const LevelSums& other, double times = 1) {
        changes += times * other.changes;
        weights += times * other.weights;
        own_changes += times * other.own_changes;
        own_weights += times * other.own_weights;
        typical += times * other.typical;
        squares += times * other.squares;
        n_genes += times * other.n_genes;
    }
};

/// Every sample starts from the sums of a sample of zeros, and only its other values are read.
std::vector<LevelSums> level_sums(const GeneRows& rows, const Signature& signature) {
    std::vector<LevelSums> sums(rows.n_samples());
    LevelSums of_zeros;
    for (std::size_t k = 0; k < signature.genes.size(); ++k) {
        const double weight = signature.weights[k];
        const double baseline = signature.baselines[k];
        const double effect = signature.effects[k];
        const double mean = baseline + effect;
        const double rate = weight != 0 ? weight / effect : 0;
        const LevelSums zero{-weight * baseline,
                             weight,
                             rate * mean * baseline,
                             -rate * mean,
                             weight * (effect - signature.shift_effect),
                             effect * effect,
                             1};
        of_zeros.add(zero);
        rows.for_each_nonzero(signature.genes[k], [&](std::size_t sample, double value) {
            LevelSums& sum = sums[sample];
            if (std::isnan(value)) return sum.add(zero, -1);
            sum.changes += weight * value;
            sum.own_changes += rate * value * (value - mean - baseline);
            sum.own_weights += rate * value;
        });
    }
    for (LevelSums& sum : sums) sum.add(of_zeros);
    return sums;
}

/// With `left_out`, each of those samples is scored by the effects of the others among them.
Numbers level_scores(const std::vector<LevelSums>& sums, const Signature& signature, const Numbers& shifts,
                     const std::vector<Index>& left_out = {}) {
    Numbers leverage(sums.size());
    for (const Index sample : left_out) leverage[sample] = 1 / (static_cast<double>(left_out.size()) - 1);
    Numbers scores(sums.size());
    for (std::size_t sample = 0; sample < sums.size(); ++sample) {
        const LevelSums& sum = sums[sample];
        const double shift = shifts[sample] - signature.shift_baseline;
        double total = sum.changes - shift * sum.weights;
        if (leverage[sample] > 0) total -= leverage[sample] * (sum.own_changes - shift * sum.own_weights);
        // Noise spreads the total by the root of `squares`. Dividing by no less keeps effects near 0 from wild scores.
        const double unit =
            std::max({sum.typical, std::sqrt(std::max(sum.squares, 0.0)), std::numeric_limits<double>::min()});
        scores[sample] = sum.n_genes > 0 ? total / unit : unknown;
    }
    return scores;
}

/// Calls `visit(k, sample, misfit)` with each value's distance from the profile that fits its sample best.
template <typename Visit>
void for_each_misfit(const GeneRows& rows, const Signature& signature, const Visit& visit) {
    Numbers products(rows.n_samples());
    Numbers squares(rows.n_samples());
    Numbers counts(rows.n_samples());
    for_each_value(rows, signature.genes, [&](std::size_t k, std::size_t sample, double value) {
        products[sample] += signature.slopes[k] * (value - inside_mean(signature, k));
        squares[sample] += signature.slopes[k] * signature.slopes[k];
        ++counts[sample];
    });
    for_each_value(rows, signature.genes, [&](std::size_t k, std::size_t sample, double value) {
        if (counts[sample] < least_for_a_profile) return;
        const double fitted = squares[sample] > 0 ? signature.slopes[k] * products[sample] / squares[sample] : 0;
        const double lost_degree = std::sqrt(counts[sample] / (counts[sample] - 1));
        visit(k, sample, lost_degree * std::abs(value - inside_mean(signature, k) - fitted));
    });
}

/// Each sample's misfits count `inflation[sample]` times.
Numbers profile_scores(const GeneRows& rows, const Signature& signature, const Numbers& inflation) {
    Numbers scores(rows.n_samples());
    Numbers typical(rows.n_samples());
    for_each_misfit(rows, signature, [&](std::size_t k, std::size_t sample, double misfit) {
        scores[sample] += signature.misfits_outside[k] - inflation[sample] * misfit;
        typical[sample] += signature.misfits_outside[k] - signature.misfits_inside[k];
    });
    for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = typical[k] > 0 ? scores[k] / typical[k] : unknown;
    return scores;
}

Signature fit_levels(const GeneRows& rows, const Tile& tile, const std::vector<char>& is_inside,
                     const Numbers& shifts) {
    Signature signature;
    signature.genes = tile.genes;
    const auto n_inside = static_cast<double>(std::count(is_inside.begin(), is_inside.end(), 1));
    for (const Index gene : tile.genes) {
        Moments inside;
        Moments outside;
        double zeros_inside = n_inside;
        double zeros_outside = static_cast<double>(is_inside.size()) - n_inside;
        rows.for_each_nonzero(gene, [&](std::size_t sample, double value) {
            if (is_inside[sample] != 0) {
                inside.add(value);
                --zeros_inside;
            } else {
                outside.add(value);
                --zeros_outside;
            }
        });
        inside.add(0, zeros_inside);
        outside.add(0, zeros_outside);
        const double effect = inside.count() > 0 && outside.count() > 0 ? inside.mean() - outside.mean() : 0;
        const double count = inside.count() + outside.count();
        const double squares =
            inside.squares() + outside.squares() + effect * effect * inside.count() * outside.count() / count;
        signature.baselines.push_back(outside.count() > 0 ? outside.mean() : inside.mean());
        signature.effects.push_back(effect);
        signature.weights.push_back(squares > 0 ? effect * std::sqrt(count / squares) : 0);
    }
    Moments inside;
    Moments outside;
    for (std::size_t k = 0; k < shifts.size(); ++k) (is_inside[k] != 0 ? inside : outside).add(shifts[k]);
    signature.shift_baseline = outside.mean();
    signature.shift_effect = inside.mean() - outside.mean();
    return signature;
}

/// A tile's genes in evenly spread samples: first some of its own, and then some of the others.
struct Excerpt {
    std::size_t n_genes = 0;
    std::size_t n_inside = 0;
    std::size_t n_samples = 0;
    Numbers values;

    Excerpt(const GeneRows& rows, const std::vector<Index>& genes, const std::vector<char>& is_inside)
        : n_genes(genes.size()) {
        std::vector<std::size_t> column_of(is_inside.size(), is_inside.size());
        for (const bool inside : {true, false}) {
            std::vector<Index> side;
            for (Index sample = 0; sample < is_inside.size(); ++sample) {
                if ((is_inside[sample] != 0) == inside) side.push_back(sample);
            }
            const std::size_t count = std::min(side.size(), most_samples_for_a_profile);
            for (std::size_t k = 0; k < count; ++k) column_of[side[k * side.size() / count]] = n_samples++;
            if (inside) n_inside = count;
        }
        values.resize(n_genes * n_samples);
        for (std::size_t k = 0; k < n_genes; ++k) {
            rows.for_each_nonzero(genes[k], [&](std::size_t sample, double value) {
                if (column_of[sample] < n_samples) values[k * n_samples + column_of[sample]] = value;
            });
        }
    }

    [[nodiscard]] MatrixView view() const { return MatrixView::row_major(values.data(), n_genes, n_samples); }
};

/// The loadings of the tile's first principal component, by power iteration.
Numbers fit_slopes(const Excerpt& excerpt, const Signature& signature) {
    constexpr int n_rounds = 6;
    const std::size_t n = excerpt.n_inside;
    Numbers centred(excerpt.n_genes * n);
    for (std::size_t k = 0; k < excerpt.n_genes; ++k) {
        for (std::size_t j = 0; j < n; ++j) {
            const double value = excerpt.view()(k, j);
            centred[k * n + j] = std::isnan(value) ? 0 : value - inside_mean(signature, k);
        }
    }
    Numbers slopes(excerpt.n_genes, 1);
    for (int round = 0; round < n_rounds; ++round) {
        Numbers profile(n);
        for (std::size_t k = 0; k < slopes.size(); ++k) {
            for (std::size_t j = 0; j < n; ++j) profile[j] += slopes[k] * centred[k * n + j];
        }
        const double scale = std::sqrt(static_cast<double>(n) *
                                       std::inner_product(profile.begin(), profile.end(), profile.begin(), 0.0));
        for (std::size_t k = 0; k < slopes.size(); ++k) {
            slopes[k] =
                scale > 0 ? std::inner_product(profile.begin(), profile.end(), &centred[k * n], 0.0) / scale : 0;
        }
    }
    return slopes;
}

Signature with_profile(Signature signature, const Excerpt& excerpt) {
    signature.slopes = fit_slopes(excerpt, signature);
    std::vector<Index> genes(excerpt.n_genes);
    std::iota(genes.begin(), genes.end(), 0);
    std::swap(signature.genes, genes);  // The excerpt has only these genes.
    std::vector<Moments> inside(excerpt.n_genes);
    std::vector<Moments> outside(excerpt.n_genes);
    for_each_misfit(GeneRows(excerpt.view()), signature, [&](std::size_t k, std::size_t sample, double misfit) {
        (sample < excerpt.n_inside ? inside : outside)[k].add(misfit);
    });
    signature.genes = genes;
    for (std::size_t k = 0; k < excerpt.n_genes; ++k) {
        signature.misfits_inside.push_back(inside[k].mean());
        signature.misfits_outside.push_back(outside[k].mean());
    }
    return signature;
}

std::size_t count_misassigned(const Numbers& scores, const std::vector<char>& is_inside) {
    std::size_t count = 0;
    for (std::size_t k = 0; k < scores.size(); ++k) count += is_assigned(scores[k]) == (is_inside[k] != 0) ? 0 : 1;
    return count;
}

/// The level is easier to read and travels better, so the profile has to halve both the misfit and the mistakes.
/// Either is judged on the tile's samples as if it had been fitted without them.
std::optional<Signature> better_by_profile(const GeneRows& rows, const Signature& by_level,
                                           const std::vector<char>& is_inside, std::size_t n_mistakes) {
    if (n_mistakes == 0 || by_level.genes.empty()) return std::nullopt;
    const Excerpt excerpt(rows, by_level.genes, is_inside);
    Signature by_profile = with_profile(by_level, excerpt);
    const auto n_inside = static_cast<double>(excerpt.n_inside);
    const double optimism = n_inside / (n_inside - 2);  // Each gene's mean and slope were fitted to these samples.
    const auto sum = [](const Numbers& values) { return std::accumulate(values.begin(), values.end(), 0.0); };
    if (2 * optimism * sum(by_profile.misfits_inside) >= sum(by_profile.misfits_outside)) return std::nullopt;
    Numbers inflation(is_inside.size());
    for (std::size_t k = 0; k < inflation.size(); ++k) inflation[k] = is_inside[k] != 0 ? optimism : 1;
    if (2 * count_misassigned(profile_scores(rows, by_profile, inflation), is_inside) >= n_mistakes)
        return std::nullopt;
    return by_profile;
}

Numbers scores_of(const GeneRows& rows, const Signature& signature, const Numbers& shifts) {
    return signature.slopes.empty() ? level_scores(level_sums(rows, signature), signature, shifts)
                                    : profile_scores(rows, signature, Numbers(rows.n_samples(), 1));
}

/// The signature, and the scores by it.
std::pair<Signature, Numbers> fit_signature(const GeneRows& rows, const Tile& tile, const Numbers& shifts) {
    std::vector<char> is_inside(rows.n_samples());
    for (const Index sample : tile.samples) is_inside[sample] = 1;
    const Signature by_level = fit_levels(rows, tile, is_inside, shifts);
    const std::vector<LevelSums> sums = level_sums(rows, by_level);
    if (static_cast<double>(tile.samples.size()) >= least_for_a_profile) {
        const std::size_t n_mistakes = count_misassigned(level_scores(sums, by_level, shifts, tile.samples), is_inside);
        if (const auto by_profile = better_by_profile(rows, by_level, is_inside, n_mistakes)) {
            return {*by_profile, scores_of(rows, *by_profile, shifts)};
        }
    }
    return {by_level, level_scores(sums, by_level, shifts)};
}

}  // namespace

void require_fits(const Signature& signature, std::size_t n_rows) {
    const std::size_t n_genes = signature.genes.size();
    require(signature.baselines.size() == n_genes && signature.effects.size() == n_genes &&
                signature.weights.size() == n_genes,
            "a signature needs a baseline, an effect and a weight for each gene");
    const std::size_t n_slopes = signature.slopes.empty() ? 0 : n_genes;
    require(signature.slopes.size() == n_slopes && signature.misfits_inside.size() == n_slopes &&
                signature.misfits_outside.size() == n_slopes,
            "a signature needs a slope and both misfits for each gene, or none");
    require_within(signature.genes, n_rows);
}

ScoredSignatures fit_and_score(const AnyMatrixView& matrix, const std::vector<Tile>& tiles,
                               const Execution& execution) {
    require_valid(matrix);
    if (tiles.empty()) return {};
    const std::size_t n_samples = n_samples_of(matrix);
    std::vector<char> wanted(n_genes_of(matrix));
    for (const Tile& tile : tiles) {
        require_within(tile.genes, wanted.size());
        require_within(tile.samples, n_samples);
        for (const Index gene : tile.genes) wanted[gene] = 1;
    }
    const std::vector<Index> candidates = reference_candidates(wanted);
    for (const Index gene : candidates) wanted[gene] = 1;
    const GeneRows rows(matrix, wanted, execution, "describing");

    ScoredSignatures result{{}, Numbers(tiles.size() * n_samples)};
    fit_references(result.signatures, candidates, rows);
    const Numbers shifts = shifts_of(matrix, result.signatures, execution);
    result.signatures.each.resize(tiles.size());
    parallel_for(tiles.size(), execution, "describing", [&](std::size_t k, unsigned /*worker*/) {
        auto [signature, scores] = fit_signature(rows, tiles[k], shifts);
        result.signatures.each[k] = std::move(signature);
        std::copy(scores.begin(), scores.end(), result.scores.data() + k * n_samples);
    });
    return result;
}

Signatures fit_signatures(const AnyMatrixView& matrix, const std::vector<Tile>& tiles, const Execution& execution) {
    return fit_and_score(matrix, tiles, execution).signatures;
}

Signatures restricted_to(const Signatures& signatures, const std::vector<Index>& genes) {
    require(std::adjacent_find(genes.begin(), genes.end(), std::greater_equal<>()) == genes.end(),
            "the genes must ascend");
    // Renumbers the genes that are kept, and keeps their entries in each list of numbers that is not empty.
    const auto keep = [&](std::vector<Index>& own, std::initializer_list<Numbers*> lists) {
        std::size_t n_kept = 0;
        for (std::size_t k = 0; k < own.size(); ++k) {
            const auto found = std::lower_bound(genes.begin(), genes.end(), own[k]);
            if (found == genes.end() || *found != own[k]) continue;
            for (Numbers* list : lists) {
                if (!list->empty()) list->at(n_kept) = list->at(k);
            }
            own[n_kept++] = static_cast<Index>(found - genes.begin());
        }
        own.resize(n_kept);
        for (Numbers* list : lists) list->resize(std::min(list->size(), n_kept));
    };
    Signatures result = signatures;
    keep(result.reference_genes, {&result.reference_means});
    for (Signature& each : result.each) {
        keep(each.genes, {&each.baselines, &each.effects, &each.weights, &each.slopes, &each.misfits_inside,
                          &each.misfits_outside});
    }
    return result;
}

std::vector<double> score_samples(const AnyMatrixView& matrix, const Signatures& signatures,
                                  const Execution& execution) {
    require_valid(matrix);
    std::vector<char> wanted(n_genes_of(matrix));
    require_references_fit(signatures, wanted.size());
    for (const Signature& signature : signatures.each) {
        require_fits(signature, wanted.size());
        for (const Index gene : signature.genes) wanted[gene] = 1;
    }
    const GeneRows rows(matrix, wanted, execution, "scoring");
    const Numbers shifts = shifts_of(matrix, signatures, execution);
    Numbers scores(signatures.each.size() * shifts.size());
    parallel_for(signatures.each.size(), execution, "scoring", [&](std::size_t k, unsigned /*worker*/) {
        const Numbers row = scores_of(rows, signatures.each[k], shifts);
        std::copy(row.begin(), row.end(), scores.data() + k * row.size());
    });
    return scores;
}

}  // namespace genetile
