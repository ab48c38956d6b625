#include "centralize/diagnostics.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "common/order.hpp"

namespace genetile::centralization {
namespace {

/// Reorders the values. NaN if there is none.
double lower_median(double* values, std::size_t n) {
    if (n == 0) return std::numeric_limits<double>::quiet_NaN();
    constexpr std::size_t few = 12;
    if (n > few) {
        std::nth_element(values, values + ((n - 1) / 2), values + n);
    } else {  // an insertion sort without branches, which would mostly be mispredicted
        for (std::size_t k = 1; k < n; ++k) {
            double greatest = values[k];
            for (std::size_t j = 0; j < k; ++j) {
                const double value = values[j];
                values[j] = std::min(value, greatest);
                greatest = std::max(value, greatest);
            }
            values[k] = greatest;
        }
    }
    return values[(n - 1) / 2];
}

}  // namespace

void summarize_pairs(Centralization& fit, bool both_ends) {
    const auto for_each_end = [&](const auto& visit) {
        for (const PairFit& pair : fit.pairs) {
            visit(pair.a, pair);
            if (both_ends) visit(pair.b, pair);
        }
    };
    std::vector<std::size_t> ends(fit.samples.size());
    for_each_end([&](std::size_t sample, const PairFit&) { ++ends[sample]; });
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    std::vector<double> variances(fit.pairs.size() * (both_ends ? 2 : 1));
    std::vector<double> residuals(variances.size());
    for_each_end([&](std::size_t sample, const PairFit& pair) {
        variances[ends[sample]] = pair.variance;
        residuals[ends[sample]++] = std::abs(pair.residual);
    });
    for (std::size_t k = 0, begin = 0; k < ends.size(); begin = ends[k++]) {
        const std::size_t n = ends[k] - begin;
        fit.samples[k].n_pairs = n;
        fit.samples[k].spread = std::sqrt(lower_median(variances.data() + begin, n));
        fit.samples[k].misfit = lower_median(residuals.data() + begin, n);
    }
}

void flag_poor_fits(Centralization& fit, bool both_ends) {
    // A cell type or tissue differs from most partners, so only the closest one counts against a sample.
    std::vector<double> closest(fit.samples.size(), std::numeric_limits<double>::quiet_NaN());
    for (const PairFit& pair : fit.pairs) {
        closest[pair.a] = std::fmin(closest[pair.a], std::sqrt(pair.variance));
        if (both_ends) closest[pair.b] = std::fmin(closest[pair.b], std::sqrt(pair.variance));
    }
    // In log2. Unchanged genes of different tissues scatter by less than this, and those of unrelated data by more.
    constexpr double unrelated_spread = 1.5;
    // In log2. A factor with this error could be twice or half the truth.
    constexpr double useless_error = 0.5;

    const auto limit = [&](const auto& measure, double times, double floor) {
        std::vector<double> values(fit.samples.size());
        for (std::size_t k = 0; k < values.size(); ++k) values[k] = std::isnan(measure(k)) ? 0 : measure(k);
        return std::max(floor, times * quantile(std::move(values), 0.5));
    };
    const double spread_limit = limit([&](std::size_t k) { return fit.samples[k].spread; }, 2, unrelated_spread);
    const double misfit_limit = limit([&](std::size_t k) { return fit.samples[k].misfit; }, 5, useless_error);
    const double error_limit = limit([&](std::size_t k) { return fit.standard_errors[k]; }, 4, useless_error);
    for (std::size_t k = 0; k < closest.size(); ++k) {
        fit.samples[k].poor_fit =
            closest[k] > spread_limit || fit.samples[k].misfit > misfit_limit || fit.standard_errors[k] > error_limit;
    }
}

}  // namespace genetile::centralization
