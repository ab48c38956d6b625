#include "bicluster/centred.hpp"

#include <algorithm>
#include <cmath>

#include "common/order.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

constexpr std::string_view phase = "preparing";

/// A gene's mean, and half its range, which cannot overflow. Missing values count for neither.
struct Extent {
    double level = 0;
    double half_range = 0;
};

template <typename Value>
Extent extent_of(std::size_t n_stored, std::size_t n_samples, const Value& value_at) {
    const bool has_zeros = n_stored < n_samples;
    const double share = 1 / static_cast<double>(n_samples);
    double least = has_zeros ? 0 : HUGE_VAL;
    double most = has_zeros ? 0 : -HUGE_VAL;
    double sum = 0;
    std::size_t n_known = n_samples;
    for (std::size_t k = 0; k < n_stored; ++k) {
        const double value = value_at(k);
        if (std::isnan(value)) {
            --n_known;
            continue;
        }
        least = std::min(least, value);
        most = std::max(most, value);
        sum += value * share;
    }
    return {sum * (static_cast<double>(n_samples) / static_cast<double>(n_known)), most / 2 - least / 2};
}

Centred varying_genes(const std::vector<Extent>& extents, std::size_t n_samples) {
    Centred centred;
    centred.n_genes = extents.size();
    centred.n_samples = n_samples;
    for (Index gene = 0; gene < extents.size(); ++gene) {
        if (!(extents[gene].half_range > 0)) continue;
        centred.genes.push_back(gene);
        centred.levels.push_back(extents[gene].level);
    }
    return centred;
}

}  // namespace

Centred centre(const MatrixView& matrix, const Execution& execution) {
    const std::size_t n = matrix.n_samples;
    std::vector<Extent> extents(matrix.n_genes);
    parallel_rows(matrix.n_genes, n, execution, phase, [&](std::size_t gene) {
        extents[gene] = extent_of(n, n, [&](std::size_t sample) { return matrix(gene, sample); });
    });
    Centred centred = varying_genes(extents, n);
    std::vector<double> ranges;
    ranges.reserve(centred.genes.size());
    for (const Index gene : centred.genes) ranges.push_back(extents[gene].half_range);
    centred.unit = median(ranges, 1.0);
    centred.dense = Table(centred.genes.size(), n);
    parallel_rows(centred.genes.size(), n, execution, phase, [&](std::size_t row) {
        for (std::size_t sample = 0; sample < n; ++sample) {
            const double value = (matrix(centred.genes[row], sample) - centred.levels[row]) / centred.unit;
            centred.dense[row][sample] = as_single(value);
        }
    });
    return centred;
}

Centred centre(SparseRows rows, const Execution& execution) {
    std::vector<Extent> extents(rows.n_rows());
    parallel_rows(rows.n_rows(), rows.values.size() / rows.n_rows(), execution, phase, [&](std::size_t gene) {
        float* values = rows.values.data() + rows.starts[gene];
        const std::size_t size = rows[gene].size;
        extents[gene] = extent_of(size, rows.n_samples, [&](std::size_t k) { return values[k]; });
        const auto is_missing = [](float value) { return std::isnan(value); };
        std::replace_if(values, values + size, is_missing, static_cast<float>(extents[gene].level));
    });
    Centred centred = varying_genes(extents, rows.n_samples);
    keep(rows, centred.genes, order_by(rows.n_samples, [](Index sample) { return sample; }));
    centred.unit = rows.unit;
    centred.sparse = std::move(rows);
    return centred;
}

void Centred::hide(const Tile& tile) {
    for (const Index gene : tile.genes) {
        const auto row = static_cast<std::size_t>(std::lower_bound(genes.begin(), genes.end(), gene) - genes.begin());
        if (row == genes.size() || genes[row] != gene) continue;
        if (!is_sparse()) {
            for (const Index sample : tile.samples) dense[row][sample] = NAN;
            continue;
        }
        for (std::size_t k = sparse.starts[row]; k < sparse.starts[row + 1]; ++k) {
            if (std::binary_search(tile.samples.begin(), tile.samples.end(), sparse.samples[k]))
                sparse.values[k] = static_cast<float>(levels[row]);
        }
    }
}

}  // namespace genetile::search
