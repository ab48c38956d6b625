#include "bicluster/programmes/ranks.hpp"

#include "common/order.hpp"
#include "common/table.hpp"

namespace genetile::search {

Ranks::Ranks(const Row& row, std::size_t n_samples)
    : samples_(row.samples), n_samples_(n_samples), of_stored_(row.size + 1) {
    // One more value stands for all the zeros that are not stored.
    std::vector<float> values(row.size + 1);
    std::transform(row.values, row.values + row.size, values.begin(), [](float x) { return std::isnan(x) ? 0 : x; });
    const std::vector<Index> order = ascending(values);
    std::size_t largest_tie = 0;
    for (std::size_t first = 0, end = 0, n_below = 0; first < order.size(); first = end) {
        while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
        const std::size_t n_tied = end - first + (values[order[first]] == 0 ? n_samples - values.size() : 0);
        const float rank = static_cast<float>(2 * n_below + n_tied) - static_cast<float>(n_samples);
        for (std::size_t k = first; k < end; ++k) of_stored_[order[k]] = rank;
        largest_tie = std::max(largest_tie, n_tied);
        n_below += n_tied;
    }
    n_untied_ = n_samples - largest_tie;
    of_zero_ = of_stored_.back();
    of_stored_.pop_back();
}

std::vector<float> Ranks::as_profile() const {
    std::vector<float> profile = samples_ == nullptr ? of_stored_ : std::vector<float>(n_samples_, of_zero_);
    for (std::size_t k = 0; samples_ != nullptr && k < of_stored_.size(); ++k) profile[samples_[k]] = of_stored_[k];
    normalize(profile.data(), n_samples_);
    return profile;
}

double Ranks::overlap_gain(const std::vector<float>& is_high, std::size_t n_high) const {
    const std::size_t n = n_samples_;
    const std::size_t m = n_high;
    // Tied values stay on one side, whichever leaves the number of highest values nearer that of the samples.
    const float cut = static_cast<float>(n) - static_cast<float>(2 * m);
    // Counting the values on the other side from the zeros takes only the stored ones.
    const bool are_zeros_top = of_zero_ >= cut;
    Index n_apart = 0;
    Index n_high_apart = 0;
    for (std::size_t k = 0; k < of_stored_.size(); ++k) {
        const Index is_apart = (of_stored_[k] >= cut) != are_zeros_top ? 1 : 0;
        n_apart += is_apart;
        n_high_apart += is_high[samples_ == nullptr ? k : samples_[k]] > 0 ? is_apart : 0;
    }
    const std::size_t n_top = are_zeros_top ? n - n_apart : n_apart;
    const std::size_t n_hits = are_zeros_top ? m - n_high_apart : n_high_apart;
    if (n_hits * n <= n_top * m) return 0;

    constexpr double negligible = 1e-9;
    double tail = 0;
    double term = 1;
    for (std::size_t hits = n_hits; term > negligible; ++hits) {
        tail += term;
        term *= static_cast<double>((n_top - hits) * (m - hits)) /
                static_cast<double>((hits + 1) * (n + hits + 1 - n_top - m));
    }
    return log_choose(n, m) - log_choose(n_top, n_hits) - log_choose(n - n_top, m - n_hits) - std::log(tail);
}

}  // namespace genetile::search
