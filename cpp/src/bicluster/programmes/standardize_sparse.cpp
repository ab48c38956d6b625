// Where most values are 0, so is each sample's median, and of the samples' effects only the depth is left to take out.

#include "bicluster/programmes/constants.hpp"
#include "bicluster/programmes/strata.hpp"
#include "genetile/gene_moments.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

constexpr std::string_view phase = "standardizing";
/// Products take so many samples and genes at a time, whose parts of the dense tables then stay in the cache.
constexpr std::size_t sample_band = 1024;
constexpr std::size_t gene_band = 1024;

float product_of(const Row& row, const float* profile) {
    double sum = 0;
    for (std::size_t k = 0; k < row.size; ++k) sum += row.values[k] * profile[row.samples[k]];
    return static_cast<float>(sum);
}

/// A row of `z` is `weight * values + constant + trend * depths`, and is never formed.
struct Terms {
    Row values;
    float weight;
    float constant;
    float trend;
};

struct ImplicitRows : Standardized {
    std::vector<Terms> terms;
    std::vector<float> ones;
    std::vector<float> depths;

    /// Calls `visit(gene, piece)` with these genes' values in these samples, one band of samples after the other.
    template <typename Visit>
    void for_each_piece(std::size_t first_gene, std::size_t end_gene, std::size_t first_sample, std::size_t end_sample,
                        const Visit& visit) const {
        constexpr std::size_t rows_ahead = 4;
        std::vector<Row> rests(end_gene - first_gene);
        for (std::size_t k = 0; k < rests.size(); ++k) {
            Row& rest = rests[k] = terms[first_gene + k].values;
            rest.take(std::lower_bound(rest.samples, rest.samples + rest.size, first_sample) - rest.samples);
        }
        for (std::size_t first = first_sample; first < end_sample; first += sample_band) {
            const std::size_t end = std::min(end_sample, first + sample_band);
            for (std::size_t k = 0; k < rests.size(); ++k) {
                rests[std::min(k + rows_ahead, rests.size() - 1)].prefetch();
                std::size_t count = 0;
                while (count < rests[k].size && rests[k].samples[count] < end) ++count;
                visit(first_gene + k, rests[k].take(count));
            }
        }
    }

    std::vector<float> sum(const Members& genes, const std::vector<float>& weights) const override {
        std::vector<float> total(n_samples);
        float constant = 0;
        float trend = 0;
        for (std::size_t k = 0; k < genes.size(); ++k) {
            const Terms& gene = terms[genes[k]];
            const float share = weights.empty() ? 1 : weights[k];
            const float weight = share * gene.weight;
            for (std::size_t j = 0; j < gene.values.size; ++j)
                total[gene.values.samples[j]] += weight * gene.values.values[j];
            constant += share * gene.constant;
            trend += share * gene.trend;
        }
        add_scaled(total.data(), ones.data(), constant, n_samples);
        add_scaled(total.data(), depths.data(), trend, n_samples);
        return total;
    }

    std::vector<float> products(const Members& genes, const std::vector<float>& profile) const override {
        const float total = dot(ones.data(), profile.data(), n_samples);
        const float with_depths = dot(depths.data(), profile.data(), n_samples);
        std::vector<float> result(genes.size());
        for (std::size_t k = 0; k < genes.size(); ++k) {
            const auto& [values, weight, constant, trend] = terms[genes[k]];
            result[k] = weight * product_of(values, profile.data()) + constant * total + trend * with_depths;
        }
        return result;
    }

    Table times(std::size_t n_rows, const Table& right, const Execution& execution) const override {
        const std::size_t width = right.n_columns();
        Table shared(2, width);
        for (std::size_t sample = 0; sample < n_samples; ++sample) {
            add_scaled(shared[0], right[sample], 1, width);
            add_scaled(shared[1], right[sample], depths[sample], width);
        }
        Table result(n_rows, width);
        const std::size_t band = std::min(gene_band, 1 + n_rows / worker_count(n_rows, execution));
        parallel_for((n_rows + band - 1) / band, execution, phase, [&](std::size_t task, unsigned) {
            const std::size_t end = std::min(n_rows, (task + 1) * band);
            for_each_piece(task * band, end, 0, n_samples, [&](std::size_t gene, const Row& piece) {
                add_rows(result[gene], right, piece.samples, piece.values, piece.size);
            });
            for (std::size_t gene = task * band; gene < end; ++gene) {
                for (std::size_t k = 0; k < width; ++k) result[gene][k] *= terms[gene].weight;
                add_scaled(result[gene], shared[0], terms[gene].constant, width);
                add_scaled(result[gene], shared[1], terms[gene].trend, width);
            }
        });
        return result;
    }

    Table transpose_times(const Table& right, const Execution& execution) const override {
        const std::size_t width = right.n_columns();
        Table shared(2, width);
        for (std::size_t gene = 0; gene < right.n_rows(); ++gene) {
            add_scaled(shared[0], right[gene], terms[gene].constant, width);
            add_scaled(shared[1], right[gene], terms[gene].trend, width);
        }
        Table result(n_samples, width);
        const std::size_t band = std::min(4 * sample_band, 1 + n_samples / worker_count(n_samples, execution));
        parallel_for((n_samples + band - 1) / band, execution, phase, [&](std::size_t task, unsigned) {
            const std::size_t first = task * band;
            const std::size_t end = std::min(n_samples, first + band);
            for_each_piece(0, right.n_rows(), first, end, [&](std::size_t gene, const Row& piece) {
                add_to_rows(result, right[gene], terms[gene].weight, piece.samples, piece.values, piece.size);
            });
            for (std::size_t sample = first; sample < end; ++sample) {
                add_scaled(result[sample], shared[0], 1, width);
                add_scaled(result[sample], shared[1], depths[sample], width);
            }
        });
        return result;
    }
};

}  // namespace

std::unique_ptr<Standardized> standardize_sparse(const Centred& centred, const Members& wanted,
                                                 const Execution& execution) {
    const SparseRows& x = centred.sparse;
    auto rows = std::make_unique<ImplicitRows>();
    rows->ones.assign(x.n_samples, 1);
    rows->depths.resize(x.n_samples);
    if (centred.n_genes >= least_genes_for_sample_effects) {
        for (const Index sample : x.samples) ++rows->depths[sample];
        standardize_depths(rows->depths);
    }

    std::vector<float> means(x.n_rows());
    std::vector<float> lengths(x.n_rows());
    std::vector<float> with_depths(x.n_rows());
    parallel_rows(x.n_rows(), x.values.size() / x.n_rows(), execution, phase, [&](std::size_t gene) {
        const Row row = x[gene];
        Moments moments;
        double product = 0;
        for (std::size_t k = 0; k < row.size; ++k) {
            moments.add(row.values[k]);
            product += row.values[k] * rows->depths[row.samples[k]];
        }
        moments.add(0, static_cast<double>(x.n_samples - row.size));
        means[gene] = static_cast<float>(moments.mean());
        lengths[gene] = static_cast<float>(std::sqrt(moments.squares()));
        with_depths[gene] = static_cast<float>(product);
    });
    const Strata strata(centred);
    std::vector<float> trends = strata.usual_trends(with_depths, lengths);
    for (std::size_t gene = 0; gene < x.n_rows(); ++gene) {
        if (x[gene].size + 1 >= x.n_samples) trends[gene] = 0;  // It has no floor.
        const float change = trends[gene] * (trends[gene] - 2 * with_depths[gene]);
        lengths[gene] = std::sqrt(std::max(0.0F, lengths[gene] * lengths[gene] + change));
    }

    strata.moderate(lengths, wanted, *rows);
    for (std::size_t row = 0; row < x.n_rows(); ++row) {
        const Index gene = rows->sources[row];
        const float weight = rows->scales[row] > 0 ? 1 / rows->scales[row] : 0;
        rows->terms.push_back({x[gene], weight, -weight * means[gene], -weight * trends[gene]});
    }
    return rows;
}

}  // namespace genetile::search
