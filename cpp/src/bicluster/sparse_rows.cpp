#include "bicluster/sparse_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/order.hpp"
#include "require.hpp"

namespace genetile::search {

std::optional<SparseRows> if_mostly_zero(const AnyMatrixView& matrix, const Execution& execution) {
    const std::size_t n_genes = n_genes_of(matrix);
    const std::size_t n_samples = n_samples_of(matrix);
    struct Tally {
        std::size_t count = 0;
        double largest = 0;
    };
    std::vector<Tally> tallies(n_genes);
    for_each_nonzero(matrix, execution, "preparing", [&](std::size_t gene, std::size_t sample, double value) {
        if (std::isinf(value)) reject_infinite_cell(gene, sample);
        tallies[gene] = {tallies[gene].count + 1, std::max(tallies[gene].largest, std::abs(value))};
    });
    std::vector<std::size_t> counts;
    std::vector<double> largest;
    for (const Tally& tally : tallies) {
        counts.push_back(tally.count);
        if (tally.largest > 0) largest.push_back(tally.largest);
    }
    if (n_genes <= max_searched_cells / n_samples && !is_mostly_zero(counts, n_samples)) return {};

    const double unit = median(largest, 1.0);
    const auto in_unit = [unit](double value) { return as_single(value / unit); };
    return SparseRows{gather_by_gene<float>(matrix, counts, in_unit, execution, "preparing"), n_samples, unit};
}

void keep(SparseRows& rows, const std::vector<Index>& genes, const std::vector<Index>& samples) {
    constexpr Index dropped = std::numeric_limits<Index>::max();
    std::vector<Index> places(rows.n_samples, dropped);
    for (Index k = 0; k < samples.size(); ++k) places[samples[k]] = k;
    std::vector<std::size_t> starts = {0};
    std::size_t n_kept = 0;
    for (const Index gene : genes) {
        std::size_t k = rows.starts[gene];
        if (k == n_kept && samples.size() == rows.n_samples) k = n_kept = rows.starts[gene + 1];
        for (; k < rows.starts[gene + 1]; ++k) {
            const Index place = places[rows.samples[k]];
            if (place == dropped) continue;
            rows.samples[n_kept] = place;
            rows.values[n_kept++] = rows.values[k];
        }
        starts.push_back(n_kept);
    }
    rows.n_samples = samples.size();
    rows.starts = std::move(starts);
    rows.samples.resize(n_kept);
    rows.values.resize(n_kept);
}

}  // namespace genetile::search
