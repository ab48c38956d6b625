#include "kernels/column_values.hpp"

#include "kernels/fold_loop.hpp"

namespace genetile::kernels {
namespace {

constexpr double infinity = __builtin_inf();
constexpr float not_a_number = __builtin_nanf("");

using HalfFloats = float __attribute__((vector_size(vector_bytes / 2)));

auto within(Doubles values, Interval bounds) { return (values >= bounds.low) & (values <= bounds.high); }

Interval hull(Doubles lows, Doubles highs) { return {reduce(lows, min<Doubles>)[0], reduce(highs, max<Doubles>)[0]}; }

Extremes extremes(const double* values, std::size_t n, Interval bounds) {
    auto lows = broadcast<Doubles>(infinity);
    Doubles highs = -lows;
    Doubles inside_lows = lows;
    Doubles inside_highs = highs;
    Longs counts{};
    Longs zeros{};
    for (std::size_t k = 0; k < n; k += lanes<Doubles>) {
        const auto some = load<Doubles>(values + k);
        const Doubles not_below = some >= bounds.low ? some : broadcast<Doubles>(double{not_a_number});
        const Doubles inside = not_below <= bounds.high ? some : broadcast<Doubles>(double{not_a_number});
        lows = min(some, lows);
        highs = max(some, highs);
        inside_lows = min(inside, inside_lows);
        inside_highs = max(inside, inside_highs);
        counts = not_below <= bounds.high ? counts + 1 : counts;
        zeros = some == 0.0 ? zeros + 1 : zeros;
    }
    return {hull(lows, highs), hull(inside_lows, inside_highs), sum_of_lanes(counts), sum_of_lanes(zeros)};
}

template <std::size_t Half>
struct Interleaved {
    static constexpr std::size_t source(std::size_t lane, std::size_t count) {
        return (Half * count / 2) + (lane / 2) + (lane % 2 * count);
    }
};

void transpose(const double* rows, std::ptrdiff_t row_stride, std::size_t n, double* columns,
               std::size_t column_stride) {
    constexpr std::size_t side = lanes<Doubles>;
    constexpr std::size_t ahead = 32;  // the processor does not foresee strides that cross pages
    const auto row = [=](std::size_t k) { return rows + (static_cast<std::ptrdiff_t>(k) * row_stride); };
    std::size_t first = 0;
    for (; first + side <= n; first += side) {
        for (std::size_t k = first + ahead; k < first + ahead + side && k < n; ++k) {
            __builtin_prefetch(row(k));
            __builtin_prefetch(row(k) + transposed_width - 1);
        }
        for (std::size_t column = 0; column < transposed_width; column += side) {
            Doubles square[side];  // NOLINT(*-avoid-c-arrays)
            for (std::size_t k = 0; k < side; ++k) square[k] = load<Doubles>(row(first + k) + column);
            for (std::size_t round = 1; round < side; round *= 2) {
                Doubles mixed[side];  // NOLINT(*-avoid-c-arrays)
                for (std::size_t k = 0; k < side / 2; ++k) {
                    mixed[2 * k] = shuffle<Interleaved<0>>(square[k], square[k + (side / 2)]);
                    mixed[(2 * k) + 1] = shuffle<Interleaved<1>>(square[k], square[k + (side / 2)]);
                }
                for (std::size_t k = 0; k < side; ++k) square[k] = mixed[k];
            }
            for (std::size_t k = 0; k < side; ++k) store(columns + ((column + k) * column_stride) + first, square[k]);
        }
    }
    for (; first < n; ++first) {
        for (std::size_t k = 0; k < transposed_width; ++k) columns[(k * column_stride) + first] = row(first)[k];
    }
}

std::size_t count_zeros(const double* values, std::size_t n) {
    std::size_t count = 0;
    for (std::size_t k = 0; k < n; ++k) count += static_cast<std::size_t>(values[k] == 0);
    return count;
}

Survey survey(const double* values, std::size_t n) {
    constexpr double rounder = 0x1.8p52;
    auto lows = broadcast<Doubles>(infinity);
    Doubles highs = -lows;
    Doubles fractions{};
    for (std::size_t k = 0; k < n; k += lanes<Doubles>) {
        const auto some = load<Doubles>(values + k);
        lows = min(some, lows);
        highs = max(some, highs);
        fractions = max(abs(((some + rounder) - rounder) - some), fractions);
    }
    return {hull(lows, highs), sum_of_lanes(fractions) > 0};
}

/// log2(m) for m between the square roots of 1/2 and 2, by the series of atanh.
Floats log2_near_one(Floats m) {
    const Floats s = (m - 1.0F) / (m + 1.0F);
    const Floats square = s * s;
    return 2.88539008F * s * (1.0F + square * (1.0F / 3 + square * (1.0F / 5 + square * (1.0F / 7))));
}

void take_logs(const double* values, std::size_t n, Interval bounds, double top, float* out) {
    // Exponent and mantissa come straight from the bits of the double, so values beyond a float's range lose nothing.
    const auto top_exponent = static_cast<std::int32_t>(__builtin_floor(__builtin_log2(top)));
    const auto top_rest = static_cast<float>(__builtin_log2(top) - top_exponent);
    constexpr std::uint64_t root_half = 0x3FE6A09E60000000;
    constexpr std::int32_t root_half_float = 0x3F3504F3;
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const auto first = load<Doubles>(values + k);
        const auto second = load<Doubles>(values + k + lanes<Doubles>);
        const Longs first_bits = reinterpret_cast<Longs>(first) - root_half + (1U << 28U);
        const Longs second_bits = reinterpret_cast<Longs>(second) - root_half + (1U << 28U);
        const Ints exponents = narrow<Ints>(first_bits >> 32, second_bits >> 32) >> 20;
        const Ints mantissas = (narrow<Ints>(first_bits >> 29, second_bits >> 29) & 0x7FFFFF) + root_half_float;
        const Floats logs = __builtin_convertvector(exponents - top_exponent, Floats) +
                            (log2_near_one(reinterpret_cast<Floats>(mantissas)) - top_rest);
        const auto inside = narrow<Ints>(within(first, bounds), within(second, bounds));
        store(out + k, inside ? logs : broadcast<Floats>(not_a_number));
    }
}

void shift_logs(const double* values, std::size_t n, Interval bounds, double top, double scale, float* out) {
    for (std::size_t k = 0; k < n; k += lanes<Doubles>) {
        const auto some = load<Doubles>(values + k);
        const Doubles shifted = within(some, bounds) ? (some - top) * scale : broadcast<Doubles>(double{not_a_number});
        store(out + k, __builtin_convertvector(shifted, HalfFloats));
    }
}

template <std::size_t... Lane>
Floats join(HalfFloats first, HalfFloats second, std::index_sequence<Lane...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(first, second, Lane...);
#else  // GCC 11
    return Floats{(Lane < lanes<HalfFloats> ? first : second)[Lane % lanes<HalfFloats>]...};
#endif
}

Floats to_floats(Doubles first, Doubles second) {
    return join(__builtin_convertvector(first, HalfFloats), __builtin_convertvector(second, HalfFloats),
                std::make_index_sequence<lanes<Floats>>{});
}

/// Adds up the lanes of a 32-bit vector in pairs, so that the totals cannot overflow.
Longs widened(Ints values) {
    const auto pairs = reinterpret_cast<Longs>(values);
    return (pairs >> 32U) + (pairs & 0xFFFFFFFFU);
}

/// Writes `convert(value)`, and returns about the geometric mean of the positive results: read as an integer, a float's
/// bits are nearly its logarithm.
template <typename Convert>
float convert_all(const double* values, std::size_t n, float* out, const Convert& convert) {
    Longs bits{};
    Ints counts{};
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const Floats some =
            to_floats(convert(load<Doubles>(values + k)), convert(load<Doubles>(values + k + lanes<Doubles>)));
        store(out + k, some);
        const Ints positive = some > 0;
        bits += widened(positive & reinterpret_cast<Ints>(some));
        counts -= positive;
    }
    const auto mean = static_cast<std::uint32_t>(sum_of_lanes(bits) / static_cast<std::uint64_t>(sum_of_lanes(counts)));
    return load<float>(&mean);
}

float divide(const double* values, std::size_t n, Interval bounds, double top, float zero, float* out) {
    const auto zeros = broadcast<Doubles>(double{zero});
    const auto unusable = broadcast<Doubles>(double{not_a_number});
    return convert_all(values, n, out, [=, scale = 1 / top](Doubles some) {
        const Doubles otherwise = some == 0.0 ? zeros : unusable;
        return within(some, bounds) ? some * scale : otherwise;
    });
}

/// Good to 1e-11, so that logarithms nearly always give the floats that their linear values would.
Doubles precise_exp2(Doubles exponents) {
    constexpr double rounder = 0x1.8p52;
    const Doubles rounded = exponents + rounder;
    const Doubles x = (exponents - (rounded - rounder)) * 0.6931471805599453;
    const Doubles square = x * x;
    const Doubles even = 1.0 + square * (0.5 + square * (1.0 / 24 + square * (1.0 / 720 + square * (1.0 / 40320))));
    const Doubles odd =
        1.0 + square * (1.0 / 6 + square * (1.0 / 120 + square * (1.0 / 5040 + square * (1.0 / 362880))));
    return (even + x * odd) * reinterpret_cast<Doubles>((reinterpret_cast<Longs>(rounded) + 1023) << 52U);
}

float undo_logs(const double* values, std::size_t n, Interval bounds, double top, double scale, float* out) {
    const auto unusable = broadcast<Doubles>(double{not_a_number});
    return convert_all(values, n, out, [=](Doubles some) {
        const Doubles linear = precise_exp2((some - top) * scale);
        return within(some, bounds) ? linear : unusable;
    });
}

double capped_total(const float* values, std::size_t n, float cap) {
    constexpr float most = 0x1p24F;
    const float scale = most / cap;
    Longs totals{};
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const Floats capped = min(max(load<Floats>(values + k) * scale, Floats{}), broadcast<Floats>(most));
        totals += widened(__builtin_convertvector(capped, Ints));
    }
    return static_cast<double>(sum_of_lanes(totals)) / scale;
}

void rescale(float* values, std::size_t n, float scale) {
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const Floats scaled = load<Floats>(values + k) * scale;
        const Ints fits = ((scaled > 0x1p-40F) & (scaled < 0x1p40F)) | (scaled == 0.0F);
        store(values + k, fits ? scaled : broadcast<Floats>(not_a_number));
    }
}

void add_codes(const float* values, const std::uint32_t* genes, std::size_t n, float floor, bool with_missing,
               std::uint32_t multiplier, std::uint64_t* sums) {
    const auto term = [=](std::size_t k) {
        const std::uint32_t code = (load<std::uint32_t>(values + k) & 0x7FFFFFFFU) + 1;
        const std::uint32_t missing = with_missing ? ~0U : 0U;
        const std::uint32_t counted = -static_cast<std::uint32_t>(values[k] > floor) |
                                      (missing & -static_cast<std::uint32_t>(!(values[k] <= floor)));
        return std::uint64_t{code & counted} * multiplier;
    };
    if (genes == nullptr) {
        for (std::size_t k = 0; k < n; ++k) sums[k] += term(k);
    } else {
        for (std::size_t k = 0; k < n; ++k) sums[genes[k]] += term(k);
    }
}

void add_excess(const float* values, const std::uint32_t* genes, std::size_t n, const float* floors, float share,
                float* sums) {
    if (genes != nullptr) {
        for (std::size_t k = 0; k < n; ++k) {
            const Floats excess = max(broadcast<Floats>(values[k] - floors[genes[k]]), Floats{});  // with no branch
            sums[genes[k]] += share * excess[0];
        }
        return;
    }
    for (std::size_t k = 0; k < n; k += lanes<Floats>) {
        const Floats excess = max(load<Floats>(values + k) - load<Floats>(floors + k), Floats{});
        store(sums + k, load<Floats>(sums + k) + share * excess);
    }
}

void sum_folds(const float* values, std::size_t n, FoldSums& sums) {
    const std::size_t whole = n - (n % n_folds);
    constexpr std::size_t width = lanes<Floats>;
    Floats totals[n_folds / width] = {};  // NOLINT(*-avoid-c-arrays)
    for (std::size_t k = 0; k < whole; k += n_folds) {
        for (std::size_t v = 0; v < n_folds / width; ++v) totals[v] += load<Floats>(values + k + (v * width));
    }
    for (std::size_t v = 0; v < n_folds / width; ++v) store(sums + (v * width), totals[v]);
    for (std::size_t k = whole; k < n; ++k) sums[k - whole] += values[k];
}

void mark_above(const float* values, std::size_t n, float floor, std::uint32_t* bits) {
    for (std::size_t word = 0; word < n / 32; ++word) {
        std::uint32_t marks = 0;
        for (std::size_t k = 0; k < 32; k += lanes<Floats>) {
            marks |= lane_bits(load<Floats>(values + word * 32 + k) > floor) << k;
        }
        bits[word] = marks;
    }
}

void take_marks(std::uint8_t* marks, std::size_t n, std::uint32_t* bits) {
    constexpr std::uint64_t gather = 0x0102040810204080;  // sends each byte's lowest bit to the top byte
    for (std::size_t word = 0; word < n / 32; ++word) {
        std::uint32_t taken = 0;
        for (unsigned k = 0; k < 32; k += 8) {
            taken |= static_cast<std::uint32_t>(load<std::uint64_t>(marks + word * 32 + k) * gather >> 56U) << k;
        }
        bits[word] = taken;
    }
    __builtin_memset(marks, 0, n);
}

std::size_t count_common_bits(const std::uint32_t* a, const std::uint32_t* b, std::size_t n_words) {
    std::size_t count = 0;
    for (std::size_t word = 0; word + 1 < n_words; word += 2) {
        count += __builtin_popcountll(load<std::uint64_t>(a + word) & load<std::uint64_t>(b + word));
    }
    return count + (n_words % 2 == 0 ? 0 : __builtin_popcount(a[n_words - 1] & b[n_words - 1]));
}

}  // namespace

ColumnKernels ColumnKernels::built_for(ThisSet) {
    return {kernels::extremes,     kernels::transpose,  kernels::count_zeros, kernels::survey,
            kernels::take_logs,    kernels::shift_logs, kernels::divide,      kernels::undo_logs,
            kernels::capped_total, kernels::rescale,    kernels::add_codes,   kernels::add_excess,
            kernels::sum_folds,    kernels::mark_above, kernels::take_marks,  kernels::count_common_bits};
}

}  // namespace genetile::kernels
