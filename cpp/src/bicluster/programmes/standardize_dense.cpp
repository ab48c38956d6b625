#include <numeric>

#include "bicluster/programmes/constants.hpp"
#include "bicluster/programmes/strata.hpp"
#include "common/order.hpp"
#include "parallel.hpp"

namespace genetile::search {
namespace {

constexpr std::string_view phase = "standardizing";

struct DenseRows : Standardized {
    Table z;

    std::vector<float> sum(const Members& genes, const std::vector<float>& weights) const override {
        return sum_of_rows(z, genes, weights);
    }

    std::vector<float> products(const Members& genes, const std::vector<float>& profile) const override {
        std::vector<float> result(genes.size());
        for (std::size_t k = 0; k < genes.size(); ++k) result[k] = dot(z[genes[k]], profile.data(), n_samples);
        return result;
    }

    Table times(std::size_t n_rows, const Table& right, const Execution& execution) const override {
        return product({z, n_rows}, right, execution);
    }

    Table transpose_times(const Table& right, const Execution& execution) const override {
        return product(transposed({z, right.n_rows()}), right, execution);
    }
};

/// A gene's least and greatest value where it has them more than once, and otherwise NaN. Such cells are censored:
/// they say that the gene is at most, or at least, that high, and do not move with the sample's level.
struct Bounds {
    float floor;
    float ceiling;
};

Bounds bounds_of(const float* values, std::size_t count) {
    const auto [least, most] = range_of(values, count);
    const auto if_repeated = [&](float value) {
        Index n_equal = 0;
        for (std::size_t k = 0; k < count; ++k) n_equal += values[k] == value ? 1 : 0;
        return n_equal > 1 ? value : NAN;
    };
    return {if_repeated(least), if_repeated(most)};
}

/// Takes out each sample's level, depth and spread.
class Standardizer {
public:
    Standardizer(const Centred& centred, const Execution& execution)
        : x_(centred.dense),
          execution_(execution),
          n_samples_(centred.n_samples),
          n_constant_(centred.n_genes - x_.n_rows()),
          strata_(centred),
          ones_(n_samples_, 1),
          y_(x_.n_rows(), n_samples_),
          bounds_(x_.n_rows()),
          lengths_(x_.n_rows()) {
        if (centred.n_genes < least_genes_for_sample_effects) {
            for_genes([&](std::size_t gene) { update(gene, [x = x_[gene]](std::size_t k) { return x[k]; }); });
            return;
        }
        remove_levels();
        remove_depth();
        remove_spreads();
    }

    std::unique_ptr<Standardized> result(const Members& wanted) const {
        auto rows = std::make_unique<DenseRows>();
        strata_.moderate(lengths_, wanted, *rows);
        rows->z = Table(x_.n_rows(), n_samples_);
        for_genes([&](std::size_t row) {
            const float scale = rows->scales[row];
            if (scale > 0) add_scaled(rows->z[row], y_[rows->sources[row]], 1 / scale, n_samples_);
        });
        return rows;
    }

private:
    template <typename Body>
    void for_genes(const Body& body) const {
        parallel_rows(x_.n_rows(), n_samples_, execution_, phase, body);
    }

    /// Sets the gene's known values, centred, and leaves the others at 0.
    template <typename Value>
    void update(std::size_t gene, const Value& value) {
        const std::size_t n = n_samples_;
        const float* x = x_[gene];
        float* y = y_[gene];
        for (std::size_t k = 0; k < n; ++k) y[k] = value(k);
        Index n_known = 0;
        for (std::size_t k = 0; k < n; ++k) n_known += std::isnan(x[k]) ? 0 : 1;
        const auto clear_missing = [&] {
            for (std::size_t k = 0; n_known < n && k < n; ++k) y[k] = std::isnan(x[k]) ? 0 : y[k];
        };
        clear_missing();
        add_scaled(y, ones_.data(), -dot(y, ones_.data(), n) / std::max<Index>(n_known, 1), n);
        clear_missing();
        lengths_[gene] = std::sqrt(dot(y, y, n));
    }

    /// For each sample, the median of `value(gene, sample)` over genes of all levels. Constant genes count as 0, or the
    /// one block of a noise-free table would be its samples' level.
    template <typename Value>
    std::vector<float> sample_medians(std::size_t n_zeros, const Value& value) const {
        constexpr std::size_t band = 16;  // So many samples share a cache line.
        const std::vector<Index>& genes = strata_.by_level();
        const std::size_t step = (genes.size() + pool_size - 1) / pool_size;
        const std::size_t count = (genes.size() + step - 1) / step;
        std::vector<float> medians(n_samples_);
        parallel_for((n_samples_ + band - 1) / band, execution_, phase, [&](std::size_t task, unsigned /*worker*/) {
            const std::size_t first = task * band;
            std::vector<std::vector<float>> columns(std::min(band, n_samples_ - first), std::vector<float>(count));
            for (std::size_t row = 0; row < count; ++row) {
                for (std::size_t k = 0; k < columns.size(); ++k) columns[k][row] = value(genes[row * step], first + k);
            }
            for (std::size_t k = 0; k < columns.size(); ++k)
                medians[first + k] = median_with_zeros(std::move(columns[k]), n_zeros / step);
        });
        return medians;
    }

    void remove_levels() {
        const auto levels =
            sample_medians(n_constant_, [&](Index gene, std::size_t sample) { return x_[gene][sample]; });
        const float usual = std::accumulate(levels.begin(), levels.end(), 0.0F) / n_samples_;
        for_genes([&](std::size_t gene) {
            bounds_[gene] = bounds_of(x_[gene], n_samples_);
            update(gene, [&, bounds = bounds_[gene], x = x_[gene]](std::size_t sample) {
                const bool is_censored = x[sample] == bounds.floor || x[sample] == bounds.ceiling;
                return x[sample] - (is_censored ? usual : levels[sample]);
            });
        });
    }

    void remove_depth() {
        std::vector<float> depths(n_samples_);
        for (std::size_t gene = 0; gene < x_.n_rows(); ++gene) {
            const float floor = bounds_[gene].floor;
            if (std::isnan(floor)) continue;
            for (std::size_t k = 0; k < n_samples_; ++k) depths[k] -= x_[gene][k] == floor ? 1.0F : 0.0F;
        }
        if (!standardize_depths(depths)) return;

        std::vector<float> trends(x_.n_rows());
        for_genes([&](std::size_t gene) { trends[gene] = dot(y_[gene], depths.data(), n_samples_); });
        trends = strata_.usual_trends(trends, lengths_);
        for_genes([&](std::size_t gene) {
            if (std::isnan(bounds_[gene].floor)) return;
            update(gene, [&, y = y_[gene], trend = trends[gene]](std::size_t k) { return y[k] - trend * depths[k]; });
        });
    }

    /// Only noisy samples are scaled. A quiet one has little to say, and scaling it up would only add noise.
    void remove_spreads() {
        const auto spreads = sample_medians(0, [&](Index gene, std::size_t sample) {
            return std::isnan(x_[gene][sample]) ? NAN : std::abs(y_[gene][sample]) / lengths_[gene];
        });
        std::vector<float> scales = spreads;
        const float usual = median(scales);
        if (usual == 0) return;
        for (std::size_t k = 0; k < n_samples_; ++k) scales[k] = usual / std::max(spreads[k], usual);
        for_genes(
            [&](std::size_t gene) { update(gene, [&, y = y_[gene]](std::size_t k) { return y[k] * scales[k]; }); });
    }

    const Table& x_;
    const Execution& execution_;
    std::size_t n_samples_;
    std::size_t n_constant_;
    Strata strata_;
    std::vector<float> ones_;
    Table y_;
    std::vector<Bounds> bounds_;
    std::vector<float> lengths_;
};

}  // namespace

std::unique_ptr<Standardized> standardize_dense(const Centred& centred, const Members& wanted,
                                                const Execution& execution) {
    return Standardizer(centred, execution).result(wanted);
}

}  // namespace genetile::search
