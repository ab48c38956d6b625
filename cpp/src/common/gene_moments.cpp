#include "genetile/gene_moments.hpp"

#include "common/nonzeros.hpp"

namespace genetile {

std::vector<Moments> gene_moments(const AnyMatrixView& matrix, const Execution& execution) {
    require_valid(matrix);
    std::vector<Moments> moments(n_genes_of(matrix));
    std::vector<std::size_t> n_missing(moments.size());
    for_each_nonzero(matrix, execution, "describing", [&](std::size_t gene, std::size_t, double value) {
        if (std::isnan(value)) ++n_missing[gene];
        moments[gene].add(value);
    });
    const std::size_t n_samples = n_samples_of(matrix);
    for (std::size_t gene = 0; gene < moments.size(); ++gene) {
        moments[gene].add(0, static_cast<double>(n_samples - n_missing[gene]) - moments[gene].count());
    }
    return moments;
}

}  // namespace genetile
