#include "genetile/centralize.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "centralize/canonical_order.hpp"
#include "centralize/diagnostics.hpp"
#include "centralize/doubt.hpp"
#include "centralize/fit.hpp"
#include "centralize/mode_constants.hpp"
#include "centralize/pools.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

using namespace centralization;

/// In a sparse graph, identical samples have different partners. Which is which must not matter.
void equalize_identical(const Columns& columns, std::vector<double>& values) {
    for (std::size_t begin = 0, end = 1; begin < values.size(); begin = end++) {
        double sum = values[begin];
        const Column& first = columns[begin];
        while (end < values.size() && columns[end].offset == first.offset && columns[end].has_values_of(first)) {
            sum += values[end++];
        }
        std::fill_n(&values[begin], end - begin, sum / static_cast<double>(end - begin));
    }
}

/// Renumbers the samples from the canonical order to the caller's.
Centralization report(const Columns& columns, const std::vector<std::size_t>& order, const Graph& graph, const Fit& fit,
                      const Execution& execution) {
    const std::vector<double>& t = fit.solution.log2_factors;
    Centralization result;
    result.factors = result.standard_errors = t;
    result.samples.resize(t.size());
    for (std::size_t k = 0; k < t.size(); ++k) {
        result.factors[order[k]] = t[k];
        result.standard_errors[order[k]] = fit.solution.standard_errors[k];
        result.samples[order[k]].n_genes = columns[k].n_usable;
    }
    result.factors = to_factors(result.factors);
    // The pairs are listed by their first sample, and then by their second.
    std::vector<std::size_t> ends(t.size());
    for (const PairRatio& pair : graph.pairs) ++ends[std::min(order[pair.a], order[pair.b])];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), std::size_t{0});
    result.pairs.resize(graph.pairs.size());
    for (std::size_t k = 0; k < graph.pairs.size(); ++k) {
        auto [a, b, ratio, variance] = fit.comparison.pairs[k];
        if (order[a] > order[b]) std::tie(a, b, ratio) = std::tuple(b, a, -ratio);
        result.pairs[ends[order[a]]++] = {{static_cast<std::uint32_t>(order[a]), static_cast<std::uint32_t>(order[b]),
                                           ratio, fit.comparison.gene_variances[k]},
                                          graph.n_shared[k],
                                          ratio - (t[a] - t[b])};
    }
    parallel_rows(t.size(), graph.pairs.size() / t.size(), execution, "listing the pairs", [&](std::size_t a) {
        std::sort(result.pairs.data() + (a > 0 ? ends[a - 1] : 0), result.pairs.data() + ends[a],
                  [](const PairFit& p, const PairFit& q) { return p.b < q.b; });
    });
    summarize_pairs(result, true);
    return result;
}

/// The paper's estimators are biased by one-sided regulation and by low counts. The mode of some of the genes shows by
/// how much, and the standard errors grow by that.
void allow_for_bias(Centralization& result, const AnyMatrixView& matrix, CentralizeOptions options,
                    std::vector<std::size_t> rows, const Execution& execution) {
    constexpr std::size_t few_partners = 6;
    options.estimator = Estimator::mode;
    options.full_likelihood = false;
    options.partners = few_partners;
    options.control_genes = std::move(rows);
    Centralization mode;
    try {
        mode = centralize(matrix, options, execution);
    } catch (const UnlinkedSamples&) {
        return;  // these genes do not link the samples, and so say nothing of bias
    }
    std::vector<double> gaps(result.factors.size());
    std::vector<double> scores(gaps.size());
    for (std::size_t k = 0; k < gaps.size(); ++k) {
        if (std::isnan(mode.standard_errors[k] + result.standard_errors[k])) continue;
        gaps[k] = std::log2(result.factors[k] / mode.factors[k]);
        scores[k] = std::pow(gaps[k] / std::hypot(mode.standard_errors[k], tuning::negligible_gap), 2);
        gaps[k] = std::hypot(gaps[k], mode.standard_errors[k]);
    }
    const std::vector<double> certainty = beyond_chance(std::move(scores));
    for (std::size_t k = 0; k < gaps.size(); ++k) {
        result.standard_errors[k] = std::hypot(result.standard_errors[k], certainty[k] * gaps[k]);
    }
}

}  // namespace

Centralization centralize(const AnyMatrixView& matrix, const CentralizeOptions& options, const Execution& execution) {
    validate(options);
    const Source source(matrix, options.control_genes);
    partner_count(source.n_genes(), source.n_samples(), options);  // refuses too large a job before allocating
    const std::optional<GenePools> pools = GenePools::find(source, options, execution);
    Columns columns = pools ? pools->columns(source, options, execution) : Columns(source, options, execution);
    const std::size_t n_rows = columns.n_genes();
    const CanonicalOrder canonical(columns, execution);
    const std::vector<std::size_t> order = canonical.samples();
    const std::vector<std::uint32_t> genes = canonical.genes(order);
    columns = columns.select(order);
    columns.keep_genes(genes, execution);

    const Graph graph = choose_pairs(columns, pools ? pools->n_detected() : genes.size(), options, execution);
    UnlinkedSamples::Groups groups = linked_groups(order.size(), graph.pairs);
    for (auto& group : groups) {
        for (std::size_t& sample : group) sample = order[sample];
    }
    require_one_group(std::move(groups));
    require(columns[0].n_usable > 0, "the only sample has no usable value");

    Fit fit = fit_graph(columns, graph, options, execution);
    equalize_identical(columns, fit.solution.log2_factors);
    equalize_identical(columns, fit.solution.standard_errors);
    Centralization result = report(columns, order, graph, fit, execution);
    if (options.estimator != Estimator::mode && order.size() > 1) {
        std::vector<std::size_t> rows(std::min(genes.size(), tuning::n_warm_up_genes));
        for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = source.row_of(genes[k]);
        allow_for_bias(result, matrix, options, std::move(rows), execution);
    }
    flag_poor_fits(result, true);
    const std::vector<float>& weights = fit.comparison.gene_weights;
    std::vector<double> by_row(n_rows);
    for (std::size_t gene = 0; gene < genes.size(); ++gene) by_row[genes[gene]] = weights.empty() ? 1 : weights[gene];
    if (pools) by_row = pools->by_gene(by_row);
    result.gene_weights.resize(source.n_rows());
    for (std::size_t gene = 0; gene < by_row.size(); ++gene) result.gene_weights[source.row_of(gene)] = by_row[gene];
    return result;
}

}  // namespace genetile
