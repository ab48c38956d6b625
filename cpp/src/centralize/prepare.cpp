#include "centralize/prepare.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>

#include "common/order.hpp"
#include "kernels/column_values.hpp"
#include "require.hpp"

namespace genetile::centralization {
namespace {

using kernels::Extremes;
using kernels::Interval;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

const kernels::ColumnKernels& kernel() {
    static const auto table = kernels::select<kernels::ColumnKernels>();
    return table;
}

/// Many equal values at either end are a floor, a ceiling or a stand-in for missing values. Their ratios of exactly 1
/// would pass for the mode.
Interval without_plateaus(const SampleValues& sample, const Extremes& found) {
    const auto n_lowest = static_cast<std::size_t>(std::count(sample.begin(), sample.end(), found.inside.low));
    const auto n_highest = static_cast<std::size_t>(std::count(sample.begin(), sample.end(), found.inside.high));
    constexpr std::size_t many = 10;
    Interval kept = found.inside;
    if (n_lowest + n_highest + many > found.n_inside) return kept;
    if (n_lowest >= many) kept.low = std::nextafter(kept.low, kept.high);
    if (n_highest >= many) kept.high = std::nextafter(kept.high, kept.low);
    return kept;
}

/// Where the values span more than a float can, keeps those around their median.
Interval within_float_range(const SampleValues& sample, Interval range, Scale scale) {
    constexpr double reach = 50;  // in log2
    const bool logs = is_logarithmic(scale);
    const double span = logs ? (range.high - range.low) * log2_of_base(scale) : std::log2(range.high / range.low);
    if (!(span > 2 * reach)) return range;
    std::vector<double> values;
    std::copy_if(sample.begin(), sample.end(), std::back_inserter(values),
                 [&](double value) { return value >= range.low && value <= range.high; });
    const double middle = quantile(std::move(values), 0.5);
    const auto beside = [&](double distance) {
        return logs ? middle + (distance / log2_of_base(scale)) : middle * std::exp2(distance);
    };
    return {std::max(range.low, beside(-reach)), std::min(range.high, beside(reach))};
}

/// Chooses the usable values (Eq. 1).
Extremes usable_values(const SampleValues& sample, const Source& source, const CentralizeOptions& options) {
    const bool logs = is_logarithmic(options.scale);
    const double least = logs ? options.lower_bound : std::max(options.lower_bound, std::numeric_limits<double>::min());
    Extremes found = kernel().extremes(sample.values, sample.length, {least, options.upper_bound});
    check_values(sample, found.all, source, options.scale);
    if (found.n_inside == 0) return found;
    const auto narrow_to = [&](Interval kept) {
        if (kept.low == found.inside.low && kept.high == found.inside.high) return;
        found = kernel().extremes(sample.values, sample.length, kept);
    };
    const bool mode = options.estimator == Estimator::mode;
    if (mode && !models_counts(options)) narrow_to(without_plateaus(sample, found));
    require(!logs || found.inside.high - found.inside.low < 1e4,
            "a sample spans over 10,000, so the values cannot be logarithms");
    if (mode) narrow_to(within_float_range(sample, found.inside, options.scale));
    return found;
}

/// Where NaN stands for the absent genes it is not stored, so that equal samples are stored alike.
void make_sparse(Column& column, const std::vector<std::uint32_t>& genes) {
    column.sparse = true;
    column.genes = genes;
    std::size_t n_stored = genes.size();
    if (std::isnan(column.zero)) {
        n_stored = 0;
        for (std::size_t k = 0; k < genes.size(); ++k) {
            if (std::isnan(column.values[k])) continue;
            column.genes[n_stored] = genes[k];
            column.values[n_stored++] = column.values[k];
        }
    }
    column.genes.resize(n_stored);
    column.values = column.values.part(0, n_stored);
}

}  // namespace

void check_values(const SampleValues& sample, Interval range, const Source& source, Scale scale) {
    const auto row_of = [&](double value) {
        const auto k = static_cast<std::size_t>(std::find(sample.begin(), sample.end(), value) - sample.begin());
        return source.row_of(sample.genes == nullptr ? k : (*sample.genes)[k]);
    };
    if (range.low > range.high) return;
    if (std::isinf(range.low)) reject_infinite_cell(row_of(range.low), sample.index);
    if (std::isinf(range.high)) reject_infinite_cell(row_of(range.high), sample.index);
    if (scale == Scale::counts && range.low < 0) {
        throw std::invalid_argument("the count of gene " + std::to_string(row_of(range.low)) + " in sample " +
                                    std::to_string(sample.index) + " is negative");
    }
}

// Values are first taken relative to the sample's highest, in double precision, so that a multiple of the sample gives
// the same floats.
Column prepare(const SampleValues& sample, SharedFloats room, const Source& source, const CentralizeOptions& options) {
    const Extremes found = usable_values(sample, source, options);
    const bool logs = is_logarithmic(options.scale);
    const bool keep_zeros = models_counts(options) && options.lower_bound <= 0;
    const double top = found.inside.high;
    const double to_log2 = log2_of_base(options.scale);
    const std::size_t n = sample.length;

    Column column;
    column.n_usable = found.n_inside;
    column.zero = keep_zeros ? 0 : not_a_number;
    column.values = std::move(room);
    float* const out = column.values.data();
    if (found.n_inside > 0) column.offset = logs ? top * to_log2 : std::log2(top);
    if (found.n_inside == 0) {
        column.zero = not_a_number;
        std::fill_n(out, n, not_a_number);
    } else if (options.estimator != Estimator::mode) {
        logs ? kernel().shift_logs(sample.values, n, found.inside, top, to_log2, out)
             : kernel().take_logs(sample.values, n, found.inside, top, out);
    } else {
        const float typical = logs ? kernel().undo_logs(sample.values, n, found.inside, top, to_log2, out)
                                   : kernel().divide(sample.values, n, found.inside, top, column.zero, out);
        // A mean of 1 makes the offset a first guess at the sample's factor. The cap keeps a few genes from setting it.
        constexpr float cap = 16;
        const std::size_t n_zeros = keep_zeros ? found.n_zeros + sample.n_absent : 0;
        const double mean =
            kernel().capped_total(out, n, cap * typical) / static_cast<double>(found.n_inside + n_zeros);
        const auto scale = static_cast<float>(1 / mean);
        kernel().rescale(out, n, scale);
        column.offset -= std::log2(static_cast<double>(scale));
    }
    if (sample.genes != nullptr) make_sparse(column, *sample.genes);
    return column;
}

}  // namespace genetile::centralization
