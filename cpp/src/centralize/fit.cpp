#include "centralize/fit.hpp"

#include <cmath>
#include <limits>

#include "centralize/literal.hpp"
#include "centralize/mode.hpp"
#include "centralize/prepare.hpp"
#include "require.hpp"

namespace genetile::centralization {

void validate(const CentralizeOptions& options) {
    require(options.lower_bound < options.upper_bound, "the lower bound must be below the upper one");
    require_option(options.trim >= 0 && options.trim < 0.5, "trim", "must be at least 0 and below 0.5");
    require_option(options.min_shared_genes.value_or(1) >= 1, "min_shared_genes", "must be at least 1");
    require_option(options.partners.value_or(2) >= 2, "partners", "must be at least 2");
    require_option(!options.full_likelihood || options.estimator != Estimator::mode, "full_likelihood",
                   "applies to the paper's estimators, not to the mode");
}

Fit fit_graph(const Columns& columns, const Graph& graph, const CentralizeOptions& options,
              const Execution& execution) {
    if (graph.pairs.empty()) return {{}, {{0}, {0}}};
    Comparison comparison = options.estimator == Estimator::mode
                                ? compare_by_mode(columns, graph, models_counts(options), execution)
                                : compare_literally(columns, graph.pairs, options, execution);
    const Effort effort = options.full_likelihood ? Effort::full_likelihood : Effort::exact;
    Solution solution = solve_pairs(columns.n_samples(), comparison.pairs, comparison.influences, effort, execution);
    if (!comparison.biases.empty()) {
        std::vector<PairRatio> biased = comparison.pairs;
        for (std::size_t k = 0; k < biased.size(); ++k) biased[k].log2_ratio = comparison.biases[k];
        const Solution bias = solve_pairs(columns.n_samples(), biased, {}, Effort::rough, execution);
        for (std::size_t k = 0; k < columns.n_samples(); ++k) {
            solution.standard_errors[k] = std::hypot(solution.standard_errors[k], bias.log2_factors[k]);
        }
    }
    // The scatter between folds needs several of them to have genes.
    for (std::size_t k = 0; k < columns.n_samples(); ++k) {
        if (columns[k].n_usable < 5) solution.standard_errors[k] = std::numeric_limits<double>::quiet_NaN();
    }
    return {std::move(comparison), std::move(solution)};
}

}  // namespace genetile::centralization
