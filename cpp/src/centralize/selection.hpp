#pragma once

#include <cstddef>
#include <vector>

namespace genetile::centralization {

/// Finds the values of given ranks without sorting. Keeps its scratch space between calls.
class Selector {
public:
    struct Range {
        float first;
        float last;
    };

    /// The values at two close ranks, counted from 0, with `first <= last < n`. No value may be NaN.
    Range select(const float* values, std::size_t n, std::size_t first, std::size_t last);

    /// Two values between which the given ranks probably lie, judged from a sample. Either may be infinite.
    static Range bracket(const float* values, std::size_t n, std::size_t first, std::size_t last);

private:
    std::vector<float> kept_;
    std::vector<float> spare_;
};

}  // namespace genetile::centralization
