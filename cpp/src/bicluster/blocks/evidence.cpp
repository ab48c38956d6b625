#include "bicluster/blocks/evidence.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "common/order.hpp"
#include "common/table.hpp"

namespace genetile::search::blocks {
namespace {

float or_zero(float value) { return std::isnan(value) ? 0 : value; }

/// At most `most` of the items, evenly spaced.
template <typename T>
std::vector<T> thinned(const std::vector<T>& items, std::size_t most) {
    const std::size_t count = std::min(most, items.size());
    std::vector<T> kept(count);
    for (std::size_t k = 0; k < count; ++k) kept[k] = items[k * items.size() / count];
    return kept;
}

std::vector<float> outside_mask(const Fit& fit, const Background& background) {
    std::vector<float> is_outside(background.samples.size, 1);
    for (const Term& sample : fit.samples) is_outside[sample.position] = 0;
    return is_outside;
}

/// The mean correlation between two of the fit's genes in the other samples, or 1 if there are too few of those.
double correlation_outside(const Fit& fit, const Background& background) {
    const std::size_t n_samples = background.samples.size;
    if (fit.samples.size() + smallest_side > n_samples) return 1;
    const std::vector<float> is_outside = outside_mask(fit, background);
    const auto n_outside = static_cast<float>(n_samples - fit.samples.size());
    const float* sample_levels = background.samples.effects.level.data();
    const std::vector<Term> genes = thinned(fit.genes, n_typical_members);
    std::vector<float> total(n_samples);
    std::vector<float> own(n_samples);
    for (const Term& gene : genes) {
        const float* values = background.genes.line(gene.position);
        const float level = background.genes.effects.level[gene.position];
        for (std::size_t j = 0; j < n_samples; ++j) own[j] = or_zero(values[j] - level - sample_levels[j]);
        const float mean = dot(own.data(), is_outside.data(), n_samples) / n_outside;
        for (std::size_t j = 0; j < n_samples; ++j) own[j] = (own[j] - mean) * is_outside[j];
        const float length = std::sqrt(dot(own.data(), own.data(), n_samples));
        add_scaled(total.data(), own.data(), std::copysign(1 / (length + least_noise), gene.slope), n_samples);
    }
    const auto n_genes = static_cast<double>(genes.size());
    return (dot(total.data(), total.data(), n_samples) - n_genes) / (n_genes * (n_genes - 1));
}

}  // namespace

bool is_programme(const Fit& fit, const Background& background) {
    return static_cast<double>(fit.samples.size()) > most_sample_share * static_cast<double>(background.samples.size) ||
           correlation_outside(fit, background) > most_correlation_outside;
}

double noise_outside(const Fit& fit, const Background& background) {
    const std::vector<float> is_outside = outside_mask(fit, background);
    const std::vector<Index> samples = thinned(reaching(is_outside.data(), is_outside.size(), 1), n_typical_members);
    const std::vector<Term> genes = thinned(fit.genes, n_typical_members);
    Table columns(samples.size(), genes.size());
    for (std::size_t k = 0; k < genes.size(); ++k) {
        const float* values = background.genes.line(genes[k].position);
        const float level = background.genes.effects.level[genes[k].position];
        for (std::size_t j = 0; j < samples.size(); ++j) columns[j][k] = or_zero(values[samples[j]] - level);
    }
    const std::vector<float> shares(genes.size(), 1 / static_cast<float>(genes.size()));
    for (std::size_t j = 0; j < samples.size(); ++j) {
        const float mean = dot(columns[j], shares.data(), genes.size());
        for (std::size_t k = 0; k < genes.size(); ++k) columns[j][k] -= mean;
    }
    const Table products = RowProducts(columns).with(columns, {1, {}});
    std::vector<float> nearest(samples.size(), std::numeric_limits<float>::infinity());
    for (std::size_t a = 0; a < samples.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b) {
            const float square = products[a][a] + products[b][b] - 2 * products[a][b];
            nearest[a] = std::min(nearest[a], square);
            nearest[b] = std::min(nearest[b], square);
        }
    }
    return std::sqrt(std::max(0.0F, median(nearest)) / (2.0 * static_cast<double>(genes.size() - 1)));
}

std::vector<double> gains_over_permutation(const Fit& fit, const Background& background) {
    const auto& effects = background.samples.effects;
    const auto density = [&](float residual) {
        const float deviation = residual / fit.noise;
        return std::abs(deviation) < 2 * outlying_deviation ? std::exp(-deviation * deviation / 2) : 0;
    };
    // Of many samples, an evenly spaced share will do. It includes the cell's own, as a permutation must.
    const std::size_t step = 1 + background.samples.size / n_typical_members;
    std::vector<double> gains;
    for (const Term& gene : fit.genes) {
        const float* values = background.genes.line(gene.position);
        const float level = background.genes.effects.level[gene.position];
        for (const Term& sample : fit.samples) {
            const Index own = sample.position;
            const float fitted = gene.offset + gene.slope * sample.offset;
            double as_given = 0;
            double as_moved = 0;
            double count = 0;
            for (std::size_t other = own % step; other < background.samples.size; other += step) {
                if (std::isnan(values[other])) continue;
                const float scale = effects.inverse_spread[other] / effects.inverse_spread[own];
                as_given += density(values[other] - fitted);
                as_moved += density(level + effects.level[own] +
                                    (values[other] - level - effects.level[other]) * scale - fitted);
                ++count;
            }
            const double ratio = density(values[own] - fitted) * count /
                                 std::max({as_given, as_moved, std::numeric_limits<double>::min()});
            gains.push_back(std::isnan(values[own]) ? 0
                                                    : std::log(fit.outlier_share + (1 - fit.outlier_share) * ratio));
        }
    }
    return gains;
}

double evidence_over_ties(const Fit& fit, const Background& background) {
    const std::vector<float> is_outside = outside_mask(fit, background);
    const std::vector<Term> genes = thinned(fit.genes, n_typical_members);
    // Pairs of values that are known, and that agree: inside the fit's samples, then outside.
    std::array<double, 2> n_pairs{};
    std::array<double, 2> n_agreeing{};
    for (std::size_t k = 1; k < genes.size(); ++k) {
        const auto implied_profile = [&](const Term& gene, std::size_t sample) {
            return (background.genes.line(gene.position)[sample] - gene.offset) / gene.slope;
        };
        for (std::size_t sample = 0; sample < is_outside.size(); ++sample) {
            const float gap = std::abs(implied_profile(genes[k], sample) - implied_profile(genes[k - 1], sample));
            const auto side = static_cast<std::size_t>(is_outside[sample]);
            n_pairs[side] += std::isnan(gap) ? 0 : 1;
            n_agreeing[side] += gap < least_noise ? 1 : 0;
        }
    }
    // The fit took the samples that agree most, so the share in the others is too low, and that in all too high.
    const double chance = std::min(2 * (n_agreeing[1] + 1) / (n_pairs[1] + 1),
                                   (n_agreeing[0] + n_agreeing[1] + 1) / (n_pairs[0] + n_pairs[1] + 1));
    double n_known = 0;
    for (const Term& gene : fit.genes) {
        for (const Term& sample : fit.samples)
            n_known += std::isnan(background.genes.line(gene.position)[sample.position]) ? 0 : 1;
    }
    const double n_matches = (1 - fit.outlier_share) * n_known - static_cast<double>(fit.samples.size());
    return -n_matches * std::log(chance) - n_known * binary_entropy(fit.outlier_share) -
           naming_price(fit.genes.size(), background.genes.size) -
           naming_price(fit.samples.size(), background.samples.size);
}

double gain_over_programme(const Fit& fit, const Background& background) {
    const auto n_samples = static_cast<Eigen::Index>(background.samples.size);
    const auto n_genes = static_cast<Eigen::Index>(fit.genes.size());
    const Eigen::Map<const Eigen::ArrayXf> sample_levels(background.samples.effects.level.data(), n_samples);
    Eigen::MatrixXf values(n_samples, n_genes);
    Eigen::VectorXf slopes(n_genes);
    for (Eigen::Index k = 0; k < n_genes; ++k) {
        const Index gene = fit.genes[k].position;
        for (Eigen::Index j = 0; j < n_samples; ++j)
            values(j, k) =
                or_zero(background.genes.line(gene)[j] - sample_levels[j] - background.genes.effects.level[gene]);
        values.col(k).array() -= values.col(k).mean();
        slopes[k] = fit.genes[k].slope;
    }
    slopes = (values.transpose() * (values * slopes).normalized()).normalized();
    const Eigen::VectorXf profile = values * slopes;

    // The programme also gains in the other samples, as far as the genes are correlated there.
    const double n_cells_outside = static_cast<double>(values.size()) - fit.n_cells();
    double gain = n_cells_outside * std::log1p(-std::max(0.0, correlation_outside(fit, background))) / 2 -
                  fit.n_cells() * fit.entropy();
    for (Eigen::Index k = 0; k < n_genes; ++k) {
        const auto others = profile - slopes[k] * values.col(k);  // No gene may explain itself.
        const float explained = std::pow(values.col(k).dot(others), 2.0F) / others.squaredNorm();
        const float variance = (values.col(k).squaredNorm() - explained) / static_cast<float>(n_samples - 2);
        gain += static_cast<double>(fit.samples.size()) * std::log(std::max(least_noise * least_noise, variance)) / 2;
    }
    return gain;
}

double gain_of_correlated_samples(const Fit& fit, const Background& background) {
    const auto size = static_cast<Eigen::Index>(fit.samples.size());
    const auto z_scores = [&](std::size_t n_genes, const auto& gene_at) {
        Eigen::MatrixXd scores(size, n_genes);
        for (Eigen::Index k = 0; k < scores.cols(); ++k) {
            for (Eigen::Index j = 0; j < size; ++j) {
                scores(j, k) = std::clamp(or_zero(background.z_score(gene_at(k), fit.samples[j].position)),
                                          -outlying_deviation, outlying_deviation);
            }
        }
        return scores;
    };
    const std::size_t step = 1 + background.genes.size / n_typical_genes;
    const Eigen::MatrixXd all = z_scores(background.genes.size / step, [&](std::size_t k) { return k * step; });
    const Eigen::MatrixXd members = z_scores(fit.genes.size(), [&](std::size_t k) { return fit.genes[k].position; });
    // The fewer genes there are for each sample, the more the covariance leans towards independence.
    const auto count = static_cast<double>(all.cols());
    const double prior_count = static_cast<double>(size * size) / count;
    const Eigen::LLT<Eigen::MatrixXd> covariance(
        (all * all.transpose() + prior_count * Eigen::MatrixXd::Identity(size, size)) / (count + prior_count));
    return (members.squaredNorm() - covariance.matrixL().solve(members).squaredNorm()) / 2 -
           static_cast<double>(members.cols()) * covariance.matrixLLT().diagonal().array().log().sum();
}

}  // namespace genetile::search::blocks
