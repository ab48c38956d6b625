#include "genetile/replication.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "common/nonzeros.hpp"
#include "common/order.hpp"
#include "common/signature_check.hpp"
#include "common/table.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"
#include "random.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr std::string_view phase = "testing replication";
/// A stratum has to be larger than a usual bicluster, or none could stand out from it.
constexpr std::size_t least_stratum_size = 200;

using Genes = std::vector<Index>;

/// Cuts the genes into so many parts of equal size, by ascending `key(gene)`.
template <typename Key>
std::vector<Genes> split(const Genes& genes, std::size_t n_parts, const Key& key) {
    const std::vector<Index> order = order_by(genes.size(), [&](Index k) { return key(genes[k]); });
    std::vector<Genes> parts(n_parts);
    for (std::size_t k = 0; k < order.size(); ++k) parts[k * n_parts / order.size()].push_back(genes[order[k]]);
    return parts;
}

/// The genes that vary, in strata of like level and spread.
struct Cohort {
    std::vector<Moments> moments;
    std::vector<Genes> strata;
    std::vector<std::size_t> stratum_of;

    Cohort(const AnyMatrixView& matrix, const Execution& execution)
        : moments(gene_moments(matrix, execution)),
          stratum_of(moments.size()),
          rows_(matrix, std::vector<char>(moments.size(), 1), execution, phase) {
        stratify();
        if (const auto* dense = std::get_if<MatrixView>(&matrix)) standardize(*dense, execution);
    }

    [[nodiscard]] bool varies(std::size_t gene) const { return moments[gene].squares() > 0; }

    /// The squared length of the signed sum of the genes, each centred and at unit length. That is their number plus
    /// the correlations of all ordered pairs.
    [[nodiscard]] double squared_sum(const Genes& genes, const std::vector<float>& signs) const {
        std::vector<float> sum(rows_.n_samples());
        double centre = 0;
        for (std::size_t k = 0; k < genes.size(); ++k) {
            if (z_.n_rows() > 0) {
                add_scaled(sum.data(), z_[genes[k]], signs[k], sum.size());
                continue;
            }
            // Centring would fill a sparse gene, so all are centred at once below.
            const double mean = moments[genes[k]].mean();
            const double weight = signs[k] / std::sqrt(moments[genes[k]].squares());
            centre += weight * mean;
            rows_.for_each_nonzero(genes[k], [&](std::size_t sample, double value) {
                sum[sample] += static_cast<float>(weight * (std::isnan(value) ? mean : value));
            });
        }
        for (float& each : sum) each -= static_cast<float>(centre);
        return dot(sum.data(), sum.data(), sum.size());
    }

private:
    GeneRows rows_;
    /// The genes of a dense matrix, centred and at unit length.
    Table z_;

    void standardize(const MatrixView& matrix, const Execution& execution) {
        z_ = Table(matrix.n_genes, matrix.n_samples);
        parallel_rows(matrix.n_genes, matrix.n_samples, execution, phase, [&](std::size_t gene) {
            if (!varies(gene)) return;
            const double length = std::sqrt(moments[gene].squares());
            for (std::size_t sample = 0; sample < matrix.n_samples; ++sample) {
                const double value = (matrix(gene, sample) - moments[gene].mean()) / length;
                z_[gene][sample] = std::isnan(value) ? 0 : static_cast<float>(value);
            }
        });
    }

    void stratify() {
        Genes varying;
        for (Index gene = 0; gene < moments.size(); ++gene) {
            if (varies(gene)) varying.push_back(gene);
        }
        const std::size_t n_strata = std::max<std::size_t>(1, varying.size() / least_stratum_size);
        const auto n_levels = static_cast<std::size_t>(std::sqrt(static_cast<double>(n_strata)));
        for (const Genes& level : split(varying, n_levels, [&](Index gene) { return moments[gene].mean(); })) {
            for (Genes& stratum : split(level, n_strata / n_levels, [&](Index gene) { return moments[gene].sd(); })) {
                for (const Index gene : stratum) stratum_of[gene] = strata.size();
                strata.push_back(std::move(stratum));
            }
        }
    }
};

/// The way in which each gene goes with the others: by the effects, or by the slopes where those are larger.
const std::vector<double>& directions_of(const Signature& signature) {
    const auto squares = [](const std::vector<double>& x) {
        return std::inner_product(x.begin(), x.end(), x.begin(), 0.0);
    };
    return squares(signature.slopes) > squares(signature.effects) ? signature.slopes : signature.effects;
}

/// For each gene, one of its stratum, without replacement. Reorders the strata.
Genes draw_like(const Genes& genes, const Cohort& cohort, std::vector<Genes>& strata, Random& random) {
    std::vector<std::size_t> n_drawn(strata.size());
    Genes drawn;
    for (const Index gene : genes) {
        Genes& stratum = strata[cohort.stratum_of[gene]];
        const std::size_t next = n_drawn[cohort.stratum_of[gene]]++;
        require(next < stratum.size(), "a signature must not repeat a gene");
        std::swap(stratum[next], stratum[next + random.below(stratum.size() - next)]);
        drawn.push_back(stratum[next]);
    }
    return drawn;
}

Replication test_one(const Cohort& cohort, const Signature& signature, const ReplicationOptions& options) {
    const std::vector<double>& directions = directions_of(signature);
    Genes genes;
    std::vector<float> signs;
    for (std::size_t k = 0; k < signature.genes.size(); ++k) {
        if (!cohort.varies(signature.genes[k]) || directions[k] == 0) continue;
        genes.push_back(signature.genes[k]);
        signs.push_back(directions[k] > 0 ? 1 : -1);
    }
    if (genes.size() < 2) return {};

    // The cube root of such a sum of squares is close to normal (Wilson and Hilferty), so few draws reach small p.
    Moments sums;
    Moments roots;
    Random random(options.seed);
    std::vector<Genes> strata = cohort.strata;
    for (std::size_t draw = 0; draw < options.n_draws; ++draw) {
        const double sum = cohort.squared_sum(draw_like(genes, cohort, strata, random), signs);
        sums.add(sum);
        roots.add(std::cbrt(sum));
    }
    const double observed = cohort.squared_sum(genes, signs);
    const auto count = static_cast<double>(genes.size());
    Replication result{(observed / count - 1) / (count - 1), (sums.mean() / count - 1) / (count - 1)};
    constexpr double rounding = 1e-5;
    if (roots.sd() <= rounding * roots.mean()) return result;  // There are no other genes to draw.
    result.z_score = (std::cbrt(observed) - roots.mean()) / roots.sd();
    result.p_value = std::min(1.0, std::erfc(result.z_score / std::sqrt(2.0)));
    return result;
}

}  // namespace

std::vector<Replication> test_replication(const AnyMatrixView& matrix, const Signatures& signatures,
                                          const ReplicationOptions& options, const Execution& execution) {
    require_valid(matrix);
    require_option(options.n_draws >= 2, "n_draws", "must be at least 2");
    for (const Signature& signature : signatures.each) require_fits(signature, n_genes_of(matrix));
    std::vector<Replication> results(signatures.each.size());
    if (n_samples_of(matrix) < least_replication_samples || results.empty()) return results;
    const Cohort cohort(matrix, execution);
    parallel_for(results.size(), execution, phase, [&](std::size_t k, unsigned /*worker*/) {
        results[k] = test_one(cohort, signatures.each[k], options);
    });
    return results;
}

}  // namespace genetile
