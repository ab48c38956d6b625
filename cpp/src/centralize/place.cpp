#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "centralize/canonical_order.hpp"
#include "centralize/diagnostics.hpp"
#include "centralize/fit.hpp"
#include "centralize/pools.hpp"
#include "genetile/centralize.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

using namespace centralization;

struct Placement {
    double log2_factor = 0;
    double standard_error = 0;
    std::size_t n_genes = 0;
    std::vector<PairFit> pairs;  ///< Empty if no fitted sample shares enough genes.
};

template <typename Integer>
std::vector<Integer> first_integers(std::size_t n) {
    std::vector<Integer> integers(n);
    std::iota(integers.begin(), integers.end(), 0);
    return integers;
}

/// With every gene in its place, so that fresh and fitted samples match.
Columns all_genes_of(const Source& source, const std::optional<GenePools>& pools, const CentralizeOptions& options,
                     const Execution& execution) {
    Columns columns = pools ? pools->columns(source, options, execution) : Columns(source, options, execution);
    columns.keep_genes(first_integers<std::uint32_t>(columns.n_genes()), execution);
    return columns;
}

/// Whether one sample is a multiple of the other.
bool proportional(const Column& a, const Column& b, std::size_t length) {
    if (a.usable != b.usable) return false;
    std::vector<float> first;
    std::vector<float> second;
    const float* const values = a.spread(length, first);
    return std::equal(values, values + length, b.spread(length, second),
                      [](float x, float y) { return !(std::abs(x - y) > 1e-5F * (1 + std::abs(x))); });
}

/// Fits one fresh sample together with some fitted ones, its anchors, and reads its factor off its pairs with them.
class Placer {
public:
    Placer(Columns fitted, std::vector<double> factors, CentralizeOptions options, const Execution& execution)
        : fitted_(std::move(fitted)),
          order_(CanonicalOrder(fitted_, execution).samples()),
          factors_(std::move(factors)),
          options_(std::move(options)),
          least_shared_(least_shared_genes(fitted_, options_)) {
        options_.min_shared_genes = least_shared_;
        options_.partners = all_partners;
        for (const std::size_t k : order_) by_n_usable_.emplace(fitted_[k].n_usable, k);
    }

    [[nodiscard]] Placement place(const Columns& fresh, std::size_t sample) const {
        const std::vector<std::size_t> anchors = anchors_for(fresh[sample]);
        if (anchors.empty()) return {};
        Columns together = fresh.select({sample});
        for (const std::size_t anchor : anchors) together.append(fitted_, anchor);
        const Execution serial{1, {}};
        together.keep_genes(CanonicalOrder(together, serial).genes(first_integers<std::size_t>(together.n_samples())),
                            serial);
        const Graph graph = choose_pairs(together, together.n_genes(), options_, serial);
        const Fit fit = fit_graph(together, graph, options_, serial);

        Placement placement;
        placement.n_genes = fresh[sample].n_usable;
        double weighted = 0;
        double total_weight = 0;
        for (std::size_t k = 0; k < graph.pairs.size(); ++k) {
            const PairRatio& pair = fit.comparison.pairs[k];
            if (pair.b != 0) continue;  // of all pairs, b is the earlier sample
            const auto anchor = static_cast<std::uint32_t>(anchors[pair.a - 1]);
            const PairRatio turned{static_cast<std::uint32_t>(sample), anchor, -pair.log2_ratio,
                                   fit.comparison.gene_variances[k]};
            placement.pairs.push_back({turned, graph.n_shared[k]});
            const double weight = 1 / (pair.variance + 1e-12);
            weighted += weight * implied(turned);
            total_weight += weight;
        }
        placement.log2_factor = exact(fresh[sample]).value_or(weighted / total_weight);
        for (PairFit& pair : placement.pairs) pair.residual = implied(pair) - placement.log2_factor;
        // The solution measures the sample against the mean of all, which includes the sample itself.
        const auto n_anchors = static_cast<double>(anchors.size());
        placement.standard_error = fit.solution.standard_errors[0] * (n_anchors + 1) / n_anchors;
        return placement;
    }

private:
    [[nodiscard]] double implied(const PairRatio& pair) const { return std::log2(factors_[pair.b]) + pair.log2_ratio; }

    /// A multiple of a fitted sample gets that multiple of its factor.
    [[nodiscard]] std::optional<double> exact(const Column& column) const {
        for (auto [next, end] = by_n_usable_.equal_range(column.n_usable); next != end; ++next) {
            const std::size_t k = next->second;
            if (proportional(column, fitted_[k], fitted_.length())) {
                return std::log2(factors_[k]) + (column.offset - fitted_[k].offset);
            }
        }
        return std::nullopt;
    }

    /// The first few, in canonical order, that share enough genes with the sample.
    [[nodiscard]] std::vector<std::size_t> anchors_for(const Column& column) const {
        constexpr std::size_t wanted = 12;
        std::vector<std::size_t> anchors;
        for (std::size_t k = 0; k < order_.size() && anchors.size() < wanted; ++k) {
            if (column.n_shared_with(fitted_[order_[k]]) >= least_shared_) anchors.push_back(order_[k]);
        }
        return anchors;
    }

    Columns fitted_;
    std::vector<std::size_t> order_;
    std::multimap<std::size_t, std::size_t> by_n_usable_;
    std::vector<double> factors_;
    CentralizeOptions options_;
    std::size_t least_shared_;
};

}  // namespace

Centralization place_samples(const AnyMatrixView& fresh, const AnyMatrixView& fitted,
                             const std::vector<double>& factors, const CentralizeOptions& options,
                             const Execution& execution) {
    validate(options);
    const Source fresh_source(fresh, options.control_genes);
    const Source fitted_source(fitted, options.control_genes);
    require(fresh_source.n_rows() == fitted_source.n_rows(), "fresh and fitted samples must have the same genes");
    require_factors(factors, fitted_source.n_samples());
    std::vector<Placement> placements(fresh_source.n_samples());
    const auto is_open = [](const Placement& placement) { return placement.pairs.empty(); };
    const auto place_open = [&](const std::optional<GenePools>& pools) {
        const Columns columns = all_genes_of(fresh_source, pools, options, execution);
        const Placer placer(all_genes_of(fitted_source, pools, options, execution), factors, options, execution);
        parallel_for(placements.size(), execution, "placing samples", [&](std::size_t sample, unsigned) {
            if (is_open(placements[sample])) placements[sample] = placer.place(columns, sample);
        });
    };
    if (const auto pools = GenePools::find(fitted_source, options, execution)) place_open(pools);
    if (std::any_of(placements.begin(), placements.end(), is_open)) place_open(std::nullopt);

    Centralization result;
    UnlinkedSamples::Groups groups{first_integers<std::size_t>(factors.size())};
    for (std::size_t sample = 0; sample < placements.size(); ++sample) {
        const Placement& placement = placements[sample];
        if (is_open(placement)) groups.push_back({factors.size() + sample});
        result.factors.push_back(placement.log2_factor);
        result.standard_errors.push_back(placement.standard_error);
        result.samples.push_back({placement.n_genes});
        result.pairs.insert(result.pairs.end(), placement.pairs.begin(), placement.pairs.end());
    }
    require_one_group(std::move(groups));
    result.factors = to_factors(result.factors);
    summarize_pairs(result, false);
    flag_poor_fits(result, false);
    return result;
}

}  // namespace genetile
