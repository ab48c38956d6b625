#include "genetile/platform.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "common/nonzeros.hpp"
#include "common/order.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();

/// Calls `visit(gene, fresh moments, fitted moments)`, from any thread.
template <typename Visit>
void compare_genes(const AnyMatrixView& fresh, const AnyMatrixView& fitted, const Execution& execution,
                   const Visit& visit) {
    require(n_genes_of(fresh) == n_genes_of(fitted), "fresh and fitted samples must have the same genes");
    const std::vector<Moments> now = gene_moments(fresh, execution);
    const std::vector<Moments> before = gene_moments(fitted, execution);
    parallel_rows(now.size(), n_samples_of(fresh), execution, "comparing platforms",
                  [&](std::size_t gene) { visit(gene, now[gene], before[gene]); });
}

}  // namespace

double platform_distance(const AnyMatrixView& fresh, const AnyMatrixView& fitted, const Execution& execution) {
    std::vector<double> distances(n_genes_of(fresh), unknown);
    compare_genes(fresh, fitted, execution, [&](std::size_t gene, const Moments& now, const Moments& before) {
        if (now.count() > 0 && before.sd() > 0) distances[gene] = std::abs(now.mean() - before.mean()) / before.sd();
    });
    distances.erase(std::remove_if(distances.begin(), distances.end(), [](double x) { return std::isnan(x); }),
                    distances.end());
    return median(distances, unknown);
}

void match_platform(const MatrixView& fresh, const AnyMatrixView& fitted, double* out, const Execution& execution) {
    compare_genes(fresh, fitted, execution, [&](std::size_t gene, const Moments& now, const Moments& before) {
        const double slope = now.sd() > 0 && before.count() > 0 ? before.sd() / now.sd() : unknown;
        for (std::size_t sample = 0; sample < fresh.n_samples; ++sample) {
            out[gene * fresh.n_samples + sample] = before.mean() + slope * (fresh(gene, sample) - now.mean());
        }
    });
}

}  // namespace genetile
