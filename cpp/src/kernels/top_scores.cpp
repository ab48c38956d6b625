#include "kernels/top_scores.hpp"

#include "kernels/lanes.hpp"

namespace genetile::kernels {
namespace {

constexpr std::size_t width = lanes<Floats>;

void find_maxima(const float* scores, std::size_t length, std::size_t n_groups, float* maxima) {
    for (std::size_t group = 0; group < n_groups; group += width) {
        // Two at a time, since each comparison waits for the one before.
        auto most = broadcast<Floats>(-__builtin_inff());
        auto other = most;
        std::size_t first = 0;
        for (; first + 2 * n_groups <= length; first += 2 * n_groups) {
            most = max(load<Floats>(scores + first + group), most);
            other = max(load<Floats>(scores + first + n_groups + group), other);
        }
        if (first + n_groups <= length) most = max(load<Floats>(scores + first + group), most);
        store(maxima + group, max(most, other));
    }
}

std::size_t find_reaching(const float* scores, std::size_t length, float bar, std::uint32_t* positions) {
    std::size_t count = 0;
    std::uint32_t first = 0;
    // Few reach the bar, and which ones cannot be predicted, so the bits of many vectors share one loop.
    constexpr std::size_t step = 64;
    for (; first + step <= length; first += step) {
        std::uint64_t bits = 0;
        for (std::size_t k = 0; k < step; k += width)
            bits |= std::uint64_t{lane_bits(load<Floats>(scores + first + k) >= bar)} << k;
        const std::size_t end = count + static_cast<std::size_t>(__builtin_popcountll(bits));
        do {
            for (std::size_t k = 0; k < list_slack; ++k, bits &= bits - 1)
                positions[count + k] = first + static_cast<std::uint32_t>(__builtin_ctzll(bits | 1ULL << 63U));
            count += list_slack;
        } while (count < end);
        count = end;
    }
    for (; first < length; ++first) {
        positions[count] = first;
        count += scores[first] >= bar ? 1 : 0;
    }
    return count;
}

void count_order(const float* values, std::size_t length, std::uint32_t* order) {
    for (std::size_t first = 0; first < length; first += width) {
        const std::size_t end = min(length, first + width);
        Floats own{};
        Ints lane{};
        for (std::size_t k = 0; k < width; ++k) lane[k] = static_cast<std::int32_t>(k);
        __builtin_memcpy(&own, values + first, (end - first) * sizeof(float));
        Ints n_before{};
        for (std::size_t k = 0; k < first; ++k) n_before -= values[k] <= own;
        for (std::size_t k = first; k < end; ++k)
            n_before -= (values[k] < own) | ((values[k] == own) & (static_cast<std::int32_t>(k - first) < lane));
        for (std::size_t k = end; k < length; ++k) n_before -= values[k] < own;
        for (std::size_t k = first; k < end; ++k) order[n_before[k - first]] = static_cast<std::uint32_t>(k);
    }
}

void find_range(const float* values, std::size_t length, float* least, float* most) {
    auto low = broadcast<Floats>(__builtin_inff());
    auto high = -low;
    std::size_t k = 0;
    for (; k + width <= length; k += width) {
        low = min(load<Floats>(values + k), low);
        high = max(load<Floats>(values + k), high);
    }
    for (; k < length; ++k) {
        low = min(broadcast<Floats>(values[k]), low);
        high = max(broadcast<Floats>(values[k]), high);
    }
    *least = reduce(low, min<Floats>)[0];
    *most = reduce(high, max<Floats>)[0];
}

}  // namespace

TopScoreKernels TopScoreKernels::built_for(ThisSet) { return {find_maxima, find_reaching, count_order, find_range}; }

}  // namespace genetile::kernels
