#include "genetile/value_range.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/column_values.hpp"
#include "kernels/folds.hpp"
#include "parallel.hpp"
#include "require.hpp"

namespace genetile {

ValueRange value_range(const double* values, std::size_t n, const Execution& execution) {
    require(values != nullptr || n == 0, "the values have no data pointer");
    constexpr double infinity = std::numeric_limits<double>::infinity();
    constexpr std::size_t block = std::size_t{1} << 18U;
    const auto kernel = kernels::select<kernels::ColumnKernels>();
    const std::size_t whole = n - (n % kernels::n_folds);
    std::vector<kernels::Survey> parts((whole + block - 1) / block);
    parallel_for(parts.size(), execution, "checking values", [&](std::size_t task, unsigned) {
        parts[task] = kernel.survey(values + (task * block), std::min(block, whole - (task * block)));
    });
    for (std::size_t k = whole; k < n; ++k)
        parts.push_back({{values[k], values[k]}, values[k] > std::floor(values[k])});
    ValueRange range{infinity, -infinity, true};
    for (const auto& [part, has_fraction] : parts) {
        range = {std::min(range.low, part.low), std::max(range.high, part.high), range.whole && !has_fraction};
    }
    return range;
}

}  // namespace genetile
