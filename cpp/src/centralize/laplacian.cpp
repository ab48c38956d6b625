#include "centralize/laplacian.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <string>

#include "common/order.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile::centralization {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

constexpr std::string_view phase = "solving for the factors";

/// The weighted graph Laplacian of the pairs. It has rank n - 1, and solutions are centred to make them unique.
class Laplacian {
public:
    /// A column of `Width` values per sample.
    template <int Width>
    using Values = Eigen::Array<double, Width, Eigen::Dynamic>;

    Laplacian(std::size_t n_samples, const std::vector<PairRatio>& pairs, VectorXd weights)
        : pairs_(pairs), weights_(std::move(weights)), n_(static_cast<Index>(n_samples)), degrees_(VectorXd::Zero(n_)) {
        for (Index k = 0; k < weights_.size(); ++k) {
            degrees_[pairs[k].a] += weights_[k];
            degrees_[pairs[k].b] += weights_[k];
        }
        if (!eliminates()) return;
        Eigen::MatrixXd lower = degrees_.asDiagonal();
        for (Index k = 0; k < weights_.size(); ++k) {
            lower(std::max(pairs[k].a, pairs[k].b), std::min(pairs[k].a, pairs[k].b)) -= weights_[k];
        }
        // Tying one sample to 0 restores the rank.
        Index tied = 0;
        const double degree = degrees_.maxCoeff(&tied);
        lower(tied, tied) += degree > 0 ? degree : 1;
        elimination_.compute(lower);
    }

    /// The t that best fits `difference(pair index)` = t[a] - t[b], for `Width` such problems at once.
    template <int Width, typename Difference>
    [[nodiscard]] Values<Width> fit(const Difference& difference, double tolerance) const {
        Values<Width> t(Width, n_);
        pull(difference, t);
        if (eliminates()) {
            t = elimination_.solve(t.matrix().transpose()).transpose();
        } else {
            t = iterate<Width>(t.colwise() - t.rowwise().mean().eval(), tolerance);
        }
        return t.colwise() - t.rowwise().mean().eval();
    }

    [[nodiscard]] bool has_like_weights() const {
        return weights_.size() == 0 || weights_.maxCoeff() < 1e4 * weights_.minCoeff();
    }

private:
    /// Elimination takes n^3 steps, and would fill a sparse graph in.
    [[nodiscard]] bool eliminates() const { return n_ <= 100 || (n_ <= 1000 && weights_.size() > n_ * n_ / 4); }

    /// Sums each sample's weighted differences.
    template <typename Difference, typename Sums>
    void pull(const Difference& difference, Sums& sums) const {
        sums.setZero();
        for (Index k = 0; k < weights_.size();) {
            // Pairs are listed by their first sample, whose sum can thus stay in registers.
            const std::uint32_t a = pairs_[k].a;
            auto own = sums.col(a).eval();
            for (; k < weights_.size() && pairs_[k].a == a; ++k) {
                const auto weighted = (weights_[k] * difference(k)).eval();
                own += weighted;
                sums.col(pairs_[k].b) -= weighted;
            }
            sums.col(a) = own;
        }
    }

    /// Conjugate gradients, preconditioned by the degrees. Eigen's would build a matrix first, and then walk it once
    /// for each problem, which takes several times as long.
    template <int Width>
    [[nodiscard]] Values<Width> iterate(Values<Width> residual, double tolerance) const {
        using Numbers = Eigen::Array<double, Width, 1>;
        constexpr double tiny = 1e-300;  // a problem that is solved already stays so
        Values<Width> t = Values<Width>::Zero(Width, n_);
        Values<Width> direction = t;
        Values<Width> image(Width, n_);
        const VectorXd per_degree = degrees_.cwiseInverse();
        Numbers size = Numbers::Zero();
        for (Index k = 0; k < n_; ++k) size += residual.col(k).square() * per_degree[k];
        const double goal = tolerance * tolerance * size.sum();
        Numbers kept = Numbers::Zero();
        for (Index round = 0; round < 2 * n_ && size.sum() > goal; ++round) {
            for (Index k = 0; k < n_; ++k) direction.col(k) = residual.col(k) * per_degree[k] + kept * direction.col(k);
            pull([&](Index k) { return direction.col(pairs_[k].a) - direction.col(pairs_[k].b); }, image);
            Numbers curvature = Numbers::Constant(tiny);
            for (Index k = 0; k < n_; ++k) curvature += direction.col(k) * image.col(k);
            const Numbers step = size / curvature;
            Numbers next_size = Numbers::Zero();
            for (Index k = 0; k < n_; ++k) {
                t.col(k) += step * direction.col(k);
                residual.col(k) -= step * image.col(k);
                next_size += residual.col(k).square() * per_degree[k];
            }
            kept = next_size / (size + tiny);
            size = next_size;
        }
        return t;
    }

    const std::vector<PairRatio>& pairs_;
    VectorXd weights_;
    Index n_;
    VectorXd degrees_;
    Eigen::LDLT<Eigen::MatrixXd> elimination_;
};

/// Duplicate or proportional samples have variance 0. The floor lets them outvote all others, with a finite weight.
VectorXd floored_weights(const VectorXd& variances) {
    constexpr double reach = 1e9;
    if (variances.size() > 0 && variances.maxCoeff() < reach * variances.minCoeff()) {
        return variances.maxCoeff() / variances.array();
    }
    std::vector<double> positive;
    std::copy_if(variances.begin(), variances.end(), std::back_inserter(positive), [](double v) { return v > 0; });
    if (positive.empty()) return VectorXd::Ones(variances.size());
    return (variances / quantile(std::move(positive), 0.9)).cwiseMax(1 / reach).cwiseMin(reach).cwiseInverse();
}

std::vector<double> standard_errors(const Laplacian& system, const std::vector<Influence>& influences,
                                    std::size_t n_samples, const Execution& execution) {
    // Solving for one fold's pull on every pair at once keeps the dependence between pairs that share a sample.
    constexpr int at_once = 8;
    Eigen::MatrixXd squares(n_samples, n_folds / at_once);
    parallel_for(n_folds / at_once, execution, "standard errors", [&](std::size_t part, unsigned) {
        const auto pulls = [&](Index k) {
            return Eigen::Array<float, at_once, 1>::Map(&influences[k][part * at_once]).cast<double>().eval();
        };
        squares.col(static_cast<Index>(part)) = system.fit<at_once>(pulls, 5e-2).square().colwise().sum().transpose();
    });
    const VectorXd errors = (squares.rowwise().sum() * (n_folds / (n_folds - 1.0))).cwiseSqrt();
    return {errors.begin(), errors.end()};
}

}  // namespace

UnlinkedSamples::Groups linked_groups(std::size_t n_samples, const std::vector<PairRatio>& pairs) {
    std::vector<std::size_t> parent(n_samples);
    std::iota(parent.begin(), parent.end(), 0);
    const auto root = [&](std::size_t sample) {
        while (parent[sample] != sample) sample = parent[sample] = parent[parent[sample]];
        return sample;
    };
    for (const PairRatio& pair : pairs) {
        const std::size_t a = root(pair.a);
        const std::size_t b = root(pair.b);
        parent[std::max(a, b)] = std::min(a, b);
    }
    UnlinkedSamples::Groups groups(n_samples);
    for (std::size_t sample = 0; sample < n_samples; ++sample) groups[root(sample)].push_back(sample);
    groups.erase(std::remove(groups.begin(), groups.end(), std::vector<std::size_t>()), groups.end());
    std::sort(groups.begin(), groups.end(),
              [](const auto& a, const auto& b) { return std::pair(b.size(), a[0]) < std::pair(a.size(), b[0]); });
    return groups;
}

void require_one_group(UnlinkedSamples::Groups groups) {
    if (groups.size() <= 1) return;
    for (auto& group : groups) std::sort(group.begin(), group.end());
    const std::string message = "the samples fall into " + std::to_string(groups.size()) +
                                " groups with no pair between them: nothing links sample " +
                                std::to_string(groups[1][0]) + " to sample " + std::to_string(groups[0][0]);
    throw UnlinkedSamples(message, std::move(groups));
}

Solution solve_pairs(std::size_t n_samples, const std::vector<PairRatio>& pairs,
                     const std::vector<Influence>& influences, Effort effort, const Execution& execution) {
    const auto n_pairs = static_cast<Index>(pairs.size());
    VectorXd t = VectorXd::Zero(static_cast<Index>(n_samples));
    const auto residual = [&](Index k) { return pairs[k].log2_ratio - (t[pairs[k].a] - t[pairs[k].b]); };

    const auto weigh = [&](bool with_residuals) {
        const auto variance = [&](Index k) {
            return pairs[k].variance + (with_residuals ? std::pow(residual(k), 2) : 0);
        };
        return std::make_unique<Laplacian>(n_samples, pairs, floored_weights(VectorXd::NullaryExpr(n_pairs, variance)));
    };
    std::unique_ptr<Laplacian> system = weigh(false);
    // Each step fits what the last left over, so the second repairs the rounding that very unequal weights cause.
    const bool full_likelihood = effort == Effort::full_likelihood;
    const std::size_t repairs = system->has_like_weights() ? 0 : 2;
    const std::size_t max_steps = full_likelihood ? 1000 : 1 + repairs;
    for (std::size_t step = 0; step < max_steps; ++step) {
        parallel_for(0, execution, phase, {});  // a report, and a chance to cancel
        if (step > 0 && full_likelihood) system = weigh(true);
        const auto residuals = [&](Index k) { return Eigen::Array<double, 1, 1>(residual(k)); };
        const VectorXd change = system->fit<1>(residuals, effort == Effort::rough ? 1e-2 : 1e-8).transpose();
        t += change;
        if (effort == Effort::rough || change.lpNorm<Eigen::Infinity>() < 1e-10) break;
    }
    Solution solution{{t.begin(), t.end()}, {}};
    if (!influences.empty()) solution.standard_errors = standard_errors(*system, influences, n_samples, execution);
    return solution;
}

std::vector<double> to_factors(std::vector<double> log2_factors) {
    for (double& factor : log2_factors) {
        require(std::abs(factor) < 1000, "the samples differ by over 1000 in log2, so the values cannot be logarithms");
        factor = std::exp2(factor);
    }
    return log2_factors;
}

}  // namespace genetile::centralization

std::vector<double> genetile::solve_factors(std::size_t n_samples, const std::vector<PairRatio>& pairs,
                                            const SolveFactorsOptions& options, const Execution& execution) {
    require(n_samples > 0, "there are no samples");
    for (const PairRatio& pair : pairs) {
        require(pair.a < n_samples && pair.b < n_samples && pair.a != pair.b, "a pair must name two of the samples");
        require(std::isfinite(pair.log2_ratio), "log ratios must be finite");
        require(std::isfinite(pair.variance) && pair.variance >= 0, "variances must be finite and not negative");
    }
    using namespace centralization;
    require_one_group(linked_groups(n_samples, pairs));
    const Effort effort = options.full_likelihood ? Effort::full_likelihood : Effort::exact;
    return to_factors(solve_pairs(n_samples, pairs, {}, effort, execution).log2_factors);
}
