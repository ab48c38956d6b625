#include "common/order.hpp"

#include <array>
#include <cstring>
#include <limits>
#include <numeric>

#include "kernels/top_scores.hpp"

namespace genetile {
namespace {

const kernels::TopScoreKernels& kernel() {
    static const auto table = kernels::select<kernels::TopScoreKernels>();
    return table;
}

/// Up to so many values, comparing all pairs in vectors is faster than any sort.
constexpr std::size_t most_counted = 160;

/// Whole numbers in the order of the values, and the same for both zeros.
std::uint32_t ordered_bits(float value) {
    constexpr std::uint32_t sign = 1U << 31U;
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return (bits & sign) == 0 ? bits + sign : 0 - bits;
}

/// A score that at least `count` reach: the least of the `count` highest among the maxima of interleaved groups.
float bar_for(const float* scores, std::size_t length, std::size_t count) {
    const std::size_t n_groups = (2 * count + kernels::group_block - 1) / kernels::group_block * kernels::group_block;
    if (length < 2 * n_groups) return -std::numeric_limits<float>::infinity();
    std::vector<float> maxima(n_groups);
    kernel().group_maxima(scores, length, n_groups, maxima.data());
    return maxima[ascending(maxima)[n_groups - count]];
}

}  // namespace

std::vector<Index> reaching(const float* scores, std::size_t length, float bar) {
    thread_local std::vector<Index> positions;
    positions.resize(std::max(positions.size(), length + kernels::list_slack));
    return {positions.data(), positions.data() + kernel().list_reaching(scores, length, bar, positions.data())};
}

std::vector<Index> ascending(const std::vector<float>& values) {
    std::vector<Index> order(values.size());
    if (values.size() <= most_counted) {
        kernel().order_by_counting(values.data(), values.size(), order.data());
        return order;
    }
    std::iota(order.begin(), order.end(), 0);
    std::vector<std::uint32_t> keys(values.size());
    std::transform(values.begin(), values.end(), keys.begin(), ordered_bits);
    std::vector<Index> sorted(values.size());
    for (unsigned shift = 0; shift < 32; shift += 8) {  // A radix sort, by bytes.
        std::array<Index, 256> starts{};
        for (const std::uint32_t key : keys) ++starts[key >> shift & 0xFFU];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Index{0});
        for (const Index k : order) sorted[starts[keys[k] >> shift & 0xFFU]++] = k;
        order.swap(sorted);
    }
    return order;
}

std::vector<Index> highest(const float* scores, std::size_t length, std::size_t count) {
    if (count == 0) return {};
    const std::vector<Index> candidates = reaching(scores, length, bar_for(scores, length, count));
    std::vector<float> negated(candidates.size());
    for (std::size_t k = 0; k < negated.size(); ++k) negated[k] = -scores[candidates[k]];
    std::vector<Index> best = ascending(negated);
    best.resize(std::min(count, best.size()));
    for (Index& place : best) place = candidates[place];
    return best;
}

std::pair<float, float> range_of(const float* values, std::size_t length) {
    std::pair<float, float> range;
    kernel().range(values, length, &range.first, &range.second);
    return range;
}

}  // namespace genetile
