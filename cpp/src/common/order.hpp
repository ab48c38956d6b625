#pragma once

// Order statistics.

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>
#include <vector>

#include "genetile/tile.hpp"

namespace genetile {

/// The value of that rank, counted from 0. Reorders `values`.
template <typename T>
T nth(std::vector<T>& values, std::size_t rank) {
    // `std::nth_element` mispredicts a branch for every other value, so branch-free partitions do most of the work.
    constexpr std::ptrdiff_t few = 16;
    T* begin = values.data();
    T* end = begin + values.size();
    T* const wanted = begin + rank;
    for (int n_poor_splits = 0; end - begin > few && n_poor_splits < 4;) {
        const std::ptrdiff_t size = end - begin;
        const auto [low, high] = std::minmax(begin[size / 4], begin[size / 2]);
        const T pivot = std::max(low, std::min(high, begin[size - size / 4]));
        T* middle = begin;
        for (T* place = begin; place < end; ++place) {
            const T value = *place;
            *place = *middle;
            *middle = value;
            middle += value < pivot ? 1 : 0;
        }
        (wanted < middle ? end : begin) = middle;
        n_poor_splits += end - begin > size - size / few ? 1 : 0;
    }
    std::nth_element(begin, wanted, end);
    return *wanted;
}

/// The upper median, or `fallback` if there are no values. Reorders `values`.
template <typename T>
T median(std::vector<T>& values, T fallback = 0) {
    return values.empty() ? fallback : nth(values, values.size() / 2);
}

/// The value at that share of the way from the least to the greatest, rounded down to a rank. NaN if there is none.
template <typename T>
T quantile(std::vector<T> values, double share) {
    if (values.empty()) return std::numeric_limits<T>::quiet_NaN();
    return nth(values, static_cast<std::size_t>(share * static_cast<double>(values.size() - 1)));
}

/// The positions below `count`, by ascending `key(position)`, and the earlier first among equals.
template <typename Key>
std::vector<Index> order_by(std::size_t count, const Key& key) {
    std::vector<std::pair<decltype(key(Index{})), Index>> keyed(count);
    for (Index k = 0; k < count; ++k) keyed[k] = {key(k), k};
    std::sort(keyed.begin(), keyed.end());
    std::vector<Index> order(count);
    for (std::size_t k = 0; k < count; ++k) order[k] = keyed[k].second;
    return order;
}

/// The positions of the `count` highest scores, highest first, and the earlier first among equals. Skips NaN.
std::vector<Index> highest(const float* scores, std::size_t length, std::size_t count);

/// The positions of the scores that reach the bar, ascending.
std::vector<Index> reaching(const float* scores, std::size_t length, float bar);

/// `order_by` for values that are not NaN, and several times as fast.
std::vector<Index> ascending(const std::vector<float>& values);

/// The least and the greatest value, NaN aside.
std::pair<float, float> range_of(const float* values, std::size_t length);

}  // namespace genetile
