#pragma once

#include <cstddef>

#include "genetile/execution.hpp"

namespace genetile {

struct ValueRange {
    double low;
    double high;
    bool whole;  ///< No value has a fraction. Beyond 2^51, a whole number may pass for one that has.
};

/// The least and greatest of `n` values, NaN aside. With no other value, `low` is above `high`.
ValueRange value_range(const double* values, std::size_t n, const Execution& execution = {});

}  // namespace genetile
