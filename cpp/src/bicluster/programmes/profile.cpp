#include "bicluster/programmes/profile.hpp"

#include <array>
#include <set>
#include <tuple>

#include "bicluster/programmes/constants.hpp"
#include "common/order.hpp"
#include "genetile/bicluster.hpp"

namespace genetile::search {

namespace {

/// Stirling's series, good to 1e-5 from 3 on. `std::lgamma` sets a global, so threads cannot share it.
double stirling(std::size_t count) {
    const auto x = static_cast<double>(count);
    constexpr double log_two_pi = 1.8378770664093453;
    if (count < 3) return count == 2 ? std::log(2.0) : 0;
    return (x + 0.5) * std::log(x) - x + log_two_pi / 2 + (1 - 1 / (30 * x * x)) / (12 * x);
}

double log_factorial(std::size_t count) {
    static const auto table = [] {
        std::array<double, pool_size + 1> values{};
        for (std::size_t k = 0; k < values.size(); ++k) values[k] = stirling(k);
        return values;
    }();
    return count < table.size() ? table[count] : stirling(count);
}

}  // namespace

double log_choose(std::size_t n, std::size_t k) { return log_factorial(n) - log_factorial(k) - log_factorial(n - k); }

// Otsu's method, which is linear in the samples and keeps equal values together.
Members high_samples(const std::vector<float>& profile) {
    constexpr std::size_t n_bins = 256;
    const std::size_t n = profile.size();
    const auto [least, most] = range_of(profile.data(), n);
    const float per_unit = (n_bins - 0.5F) / (most - least);
    if (!std::isfinite(per_unit)) return {};
    const auto bin_of = [per_unit, top = most](float value) { return static_cast<Index>((top - value) * per_unit); };
    std::array<double, n_bins> sums{};
    std::array<Index, n_bins> counts{};
    for (const float value : profile) {
        sums[bin_of(value)] += value;
        ++counts[bin_of(value)];
    }
    std::array<std::uint8_t, n_bins> filled{};
    std::size_t n_filled = 0;
    for (std::size_t bin = 0; bin < n_bins; ++bin) {
        filled[n_filled] = static_cast<std::uint8_t>(bin);
        n_filled += counts[bin] > 0 ? 1 : 0;
    }

    const double lone = std::max(most, -least);
    double best = lone * lone / static_cast<double>(n - 1);
    double sum = 0;
    std::size_t n_high = 0;
    std::size_t last_bin = 0;
    for (Index k = 0, count = 0; k < n_filled; ++k) {
        sum += sums[filled[k]];
        count += counts[filled[k]];
        if (count < smallest_side || count + smallest_side > n) continue;
        const double between = sum * sum / (count * (static_cast<double>(n) - count));
        if (between > best) std::tie(best, n_high, last_bin) = std::tuple(between, count, filled[k]);
    }
    Members high(n_high);
    for (Index sample = 0, count = 0; count < n_high; ++sample) {
        high[count] = sample;
        count += bin_of(profile[sample]) <= last_bin ? 1 : 0;
    }
    return high;
}

Members complement(const Members& members, std::size_t count) {
    Members others;
    auto next = members.begin();
    for (Index k = 0; k < count; ++k) {
        if (next != members.end() && *next == k) {
            ++next;
        } else {
            others.push_back(k);
        }
    }
    return others;
}

float step_length(std::size_t n_high, std::size_t n_samples) {
    return std::sqrt(static_cast<float>(n_high * (n_samples - n_high)) / static_cast<float>(n_samples));
}

std::vector<float> step_of(const Members& high, std::size_t n_samples) {
    const float share = static_cast<float>(high.size()) / static_cast<float>(n_samples);
    const float length = step_length(high.size(), n_samples);
    std::vector<float> step(n_samples, -share / length);
    for (const Index sample : high) step[sample] = (1 - share) / length;
    return step;
}

bool is_on(std::size_t n_high, std::size_t n_samples) {
    return static_cast<double>(n_high) <= most_on_share * static_cast<double>(n_samples);
}

Members reported_samples(const Members& high, std::size_t n_samples) {
    return is_on(high.size(), n_samples) ? high : complement(high, n_samples);
}

float member_bar(const float* correlations, std::size_t count) {
    return member_share * correlations[highest(correlations, count, seed_size).back()];
}

void keep_distinct(std::vector<Members>& lists) {
    std::set<Members> seen;
    const auto is_repeat = [&](const Members& list) { return list.empty() || !seen.insert(list).second; };
    lists.erase(std::remove_if(lists.begin(), lists.end(), is_repeat), lists.end());
}

}  // namespace genetile::search
