#include "genetile/log_transform.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "common/nonzeros.hpp"
#include "common/order.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {
namespace {

constexpr std::string_view phase = "transforming";

/// 0 if there are no values. Reorders `values`.
double interpolated_quantile(std::vector<double>& values, double share) {
    if (values.empty()) return 0;
    const double place = share * static_cast<double>(values.size() - 1);
    const auto rank = static_cast<std::size_t>(place);
    const double lower = nth(values, rank);
    const double upper = nth(values, std::min(rank + 1, values.size() - 1));
    return lower + (place - static_cast<double>(rank)) * (upper - lower);
}

/// Negative values are pure noise, and show its spread. Where there are few, the faintest signals stand in.
double noise_level(const AnyMatrixView& matrix, const Execution& execution) {
    constexpr double mad_to_sd = 1.4826;
    constexpr double faint_share = 0.05;
    constexpr std::size_t cells_inspected = std::size_t{1} << 21U;
    std::vector<char> is_inspected(n_genes_of(matrix));
    const std::size_t step = 1 + is_inspected.size() * n_samples_of(matrix) / cells_inspected;
    for (std::size_t gene = 0; gene < is_inspected.size(); gene += step) is_inspected[gene] = 1;
    const GeneRows rows(matrix, is_inspected, execution, phase);
    std::vector<double> negative;
    std::vector<double> positive;
    for (std::size_t gene = 0; gene < is_inspected.size(); gene += step) {
        rows.for_each_nonzero(gene, [&](std::size_t, double value) {
            if (!std::isnan(value)) (value < 0 ? negative : positive).push_back(std::abs(value));
        });
    }
    const double level =
        std::max(mad_to_sd * interpolated_quantile(negative, 0.5), interpolated_quantile(positive, faint_share));
    return level > 0 ? level : 1;
}

template <typename Function>
void write_each(const MatrixView& matrix, double* out, const Execution& execution, const Function& function) {
    parallel_rows(matrix.n_genes, matrix.n_samples, execution, phase, [&](std::size_t gene) {
        double* const row = out + gene * matrix.n_samples;
        for (std::size_t k = 0; k < matrix.n_samples; ++k) row[k] = function(matrix(gene, k));
    });
}

template <typename Function>
void write_each(const SparseMatrixView& matrix, double* out, const Execution& execution, const Function& function) {
    const std::int64_t* starts = matrix.sample_starts;
    const std::size_t typical_length = static_cast<std::size_t>(starts[matrix.n_samples]) / matrix.n_samples;
    parallel_rows(matrix.n_samples, typical_length, execution, phase, [&](std::size_t sample) {
        // A sample's counts take few values, so the latest results are kept, by a hash of the value.
        constexpr unsigned slot_bits = 6;
        std::array<std::pair<double, double>, std::size_t{1} << slot_bits> latest{};
        latest.fill({std::numeric_limits<double>::quiet_NaN(), 0});
        for (std::int64_t k = starts[sample]; k < starts[sample + 1]; ++k) {
            const double value = matrix.values[k];
            std::uint64_t bits = 0;
            std::memcpy(&bits, &value, sizeof bits);
            auto& [known, result] = latest[bits * 0x9e3779b97f4a7c15U >> (64 - slot_bits)];
            if (known != value) result = function(known = value);
            out[k] = result;
        }
    });
}

bool has_absent_cells(const AnyMatrixView& matrix) {
    const auto* sparse = std::get_if<SparseMatrixView>(&matrix);
    return sparse != nullptr &&
           static_cast<std::size_t>(sparse->sample_starts[sparse->n_samples]) < sparse->n_genes * sparse->n_samples;
}

}  // namespace

LogTransform fit_log_transform(const AnyMatrixView& normalized, Scale scale, const Execution& execution) {
    if (scale != Scale::linear) return {scale};
    require_valid(normalized);
    std::vector<double> least(n_genes_of(normalized), std::numeric_limits<double>::max());
    std::vector<std::size_t> n_nonzeros(least.size());
    std::vector<std::size_t> n_undefined(least.size(), n_samples_of(normalized));
    for_each_nonzero(normalized, execution, phase, [&](std::size_t gene, std::size_t, double value) {
        least[gene] = std::min(least[gene], value);
        ++n_nonzeros[gene];
        n_undefined[gene] -= value < 0 ? 0 : 1;
    });
    const std::size_t total = std::accumulate(n_undefined.begin(), n_undefined.end(), std::size_t{0});
    if (total == 0) return {scale, 0, *std::min_element(least.begin(), least.end())};
    // The search treats a matrix that is mostly zero in its own way, which must not depend on how it is stored.
    const bool anchored =
        std::holds_alternative<SparseMatrixView>(normalized) || is_mostly_zero(n_nonzeros, n_samples_of(normalized));
    return {scale, noise_level(normalized, execution), 0, total, anchored};
}

void log_transform(const AnyMatrixView& normalized, const LogTransform& transform, double* out,
                   const Execution& execution) {
    require_valid(normalized);
    require(keeps_zeros(transform) || !has_absent_cells(normalized),
            "this transform moves the zeros, so it needs a dense matrix");
    const auto write = [&](const auto& function) {
        std::visit([&](const auto& view) { write_each(view, out, execution, function); }, normalized);
    };
    if (is_logarithmic(transform.scale)) {
        write([factor = log2_of_base(transform.scale)](double x) { return x * factor; });
    } else if (transform.scale == Scale::counts) {
        write([](double x) {
            require(!(x < 0), "counts cannot be negative; background-subtracted intensities have the linear scale");
            return x == 0 ? 0 : std::log2(1 + x);
        });
    } else if (transform.noise > 0) {
        // The generalized logarithm, in a form that neither overflows nor cancels.
        write([noise = transform.noise, offset = transform.anchored ? 0 : std::log2(transform.noise / 2)](double x) {
            return std::asinh(x / noise) * log2_of_base(Scale::ln) + offset;
        });
    } else {
        require(transform.least > 0, "a transform of linear values needs a noise level or a least value");
        write([least = transform.least](double x) { return std::log2(x <= 0 ? least : x); });
    }
}

}  // namespace genetile
