#include "kernels/clipped_moments.hpp"

#include "kernels/lanes.hpp"

namespace genetile::kernels {
namespace {

constexpr std::size_t width = lanes<Doubles>;
constexpr std::size_t n_vectors = moment_block / width;
constexpr double sd_per_mean_deviation = 1.2533141;  // sqrt(pi / 2)

/// Folds `moment_block` interleaved parts by `step`, and joins them in one order, so every instruction set agrees.
template <typename Step, typename Join>
double fold(const double* values, std::size_t length, double start, const Step& step, const Join& join) {
    Doubles parts[n_vectors];  // NOLINT(*-avoid-c-arrays)
    for (Doubles& part : parts) part = broadcast<Doubles>(start);
    for (std::size_t first = 0; first < length; first += moment_block) {
        for (std::size_t v = 0; v < n_vectors; ++v)
            parts[v] = step(parts[v], load<Doubles>(values + first + v * width));
    }
    for (std::size_t half = n_vectors / 2; half > 0; half /= 2) {
        for (std::size_t v = 0; v < half; ++v) parts[v] = join(parts[v], parts[v + half]);
    }
    return reduce(parts[0], join)[0];
}

template <typename Term>
double sum_over_known(const double* values, std::size_t length, const Term& term) {
    const auto step = [&](Doubles sum, Doubles value) {
        return value == value ? sum + term(value) : sum;  // NOLINT(misc-redundant-expression)
    };
    return fold(values, length, 0, step, [](Doubles a, Doubles b) { return a + b; });
}

template <typename Test>
std::size_t count_where(const double* values, std::size_t length, const Test& test) {
    std::size_t count = 0;
    for (std::size_t first = 0; first < length; first += width)
        count += static_cast<std::size_t>(__builtin_popcount(lane_bits(test(load<Doubles>(values + first)))));
    return count;
}

Range range_of(const double* values, std::size_t length) {
    const auto lower = [](Doubles least, Doubles value) { return min(value, least); };
    const auto higher = [](Doubles most, Doubles value) { return max(value, most); };
    return {fold(values, length, __builtin_inf(), lower, lower),
            fold(values, length, -__builtin_inf(), higher, higher)};
}

std::size_t count_equal_to(const double* values, std::size_t length, double wanted) {
    return count_where(values, length, [&](Doubles value) { return value == wanted; });
}

Moments clip_values(double* values, std::size_t length, double reach) {
    // NOLINTNEXTLINE(misc-redundant-expression)
    for (std::size_t count = count_where(values, length, [](Doubles value) { return value == value; }); count > 0;) {
        const double share = 1 / static_cast<double>(count);
        const double level = sum_over_known(values, length, [&](Doubles value) { return value * share; });
        const double spread = sd_per_mean_deviation *
                              sum_over_known(values, length, [&](Doubles value) { return abs(value - level) * share; });
        const auto is_outlying = [&](Doubles value) { return abs(value - level) > reach * spread; };
        const std::size_t n_outlying = count_where(values, length, is_outlying);
        if (n_outlying == 0) return {level, spread};
        count -= n_outlying;
        for (std::size_t first = 0; first < length; first += width) {
            const auto value = load<Doubles>(values + first);
            store(values + first, is_outlying(value) ? broadcast<Doubles>(__builtin_nan("")) : value);
        }
    }
    return {0, 0};
}

}  // namespace

ClippedMomentKernels ClippedMomentKernels::built_for(ThisSet) { return {range_of, count_equal_to, clip_values}; }

}  // namespace genetile::kernels
