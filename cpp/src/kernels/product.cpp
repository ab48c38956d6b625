#include "kernels/product.hpp"

#include "kernels/lanes.hpp"

#if defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace genetile::kernels {
namespace {

constexpr std::size_t width = lanes<Floats>;
constexpr std::size_t n_vectors = panel_width / width;
/// As many rows as leave the sums in registers.
constexpr std::size_t most_rows = (vector_bytes == 64 ? 24 : 12) / n_vectors;

/// In each word, the product of the low halves plus that of the high halves.
Ints multiply_halves(Ints a, Ints b) {
#if defined(__AVX512F__)
    return reinterpret_cast<Ints>(_mm512_madd_epi16(reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b)));
#elif defined(__AVX2__)
    return reinterpret_cast<Ints>(_mm256_madd_epi16(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
#elif defined(__SSE2__)
    return reinterpret_cast<Ints>(_mm_madd_epi16(reinterpret_cast<__m128i>(a), reinterpret_cast<__m128i>(b)));
#elif defined(__aarch64__)
    const auto left = reinterpret_cast<int16x8_t>(a);
    const auto right = reinterpret_cast<int16x8_t>(b);
    return vpaddq_s32(vmull_s16(vget_low_s16(left), vget_low_s16(right)), vmull_high_s16(left, right));
#else
    const auto low = [](Ints words) { return reinterpret_cast<Ints>(reinterpret_cast<Words>(words) << 16) >> 16; };
    return low(a) * low(b) + (a >> 16) * (b >> 16);
#endif
}

template <std::size_t Rows>
void multiply_rows(const Product& job, std::size_t first, std::size_t panel) {
    const std::int32_t* left = job.left + first * job.n_words;
    const std::int32_t* right = job.panels + panel * job.n_words * panel_width;
    Ints sums[Rows][n_vectors] = {};  // NOLINT(*-avoid-c-arrays)
    for (std::size_t k = 0; k < job.n_words; ++k, right += panel_width) {
#pragma GCC unroll 12
        for (std::size_t row = 0; row < Rows; ++row) {
            const auto factor = broadcast<Ints>(left[row * job.n_words + k]);
#pragma GCC unroll 8
            for (std::size_t v = 0; v < n_vectors; ++v)
                sums[row][v] += multiply_halves(factor, load<Ints>(right + v * width));
        }
    }
    const float* right_scales = job.right_scales + panel * panel_width;
#pragma GCC unroll 12
    for (std::size_t row = 0; row < Rows; ++row) {
        float* result = job.result + ((first + row) * job.n_panels + panel) * panel_width;
        const float left_scale = job.left_scales[first + row];
#pragma GCC unroll 8
        for (std::size_t v = 0; v < n_vectors; ++v) {
            const Floats scales = left_scale * load<Floats>(right_scales + v * width);
            store(result + v * width, __builtin_convertvector(sums[row][v], Floats) * scales);
        }
    }
}

void multiply_all(const Product& job) {
    for (std::size_t panel = 0; panel < job.n_panels; ++panel) {
        std::size_t first = 0;
        for (; first + most_rows <= job.n_rows; first += most_rows) multiply_rows<most_rows>(job, first, panel);
        for (; first < job.n_rows; ++first) multiply_rows<1>(job, first, panel);
    }
}

// Sixteen sums are kept and joined in one order, whatever the vectors' width, so every instruction set agrees.
float dot_product(const float* a, const float* b, std::size_t length) {
    constexpr std::size_t n_sums = 16;
    Floats sums[n_sums / width] = {};  // NOLINT(*-avoid-c-arrays)
    std::size_t k = 0;
    for (; k + n_sums <= length; k += n_sums) {
        for (std::size_t v = 0; v < n_sums / width; ++v)
            sums[v] += load<Floats>(a + k + v * width) * load<Floats>(b + k + v * width);
    }
    for (std::size_t half = n_sums / width / 2; half > 0; half /= 2) {
        for (std::size_t v = 0; v < half; ++v) sums[v] += sums[v + half];
    }
    float rest = 0;
    for (; k < length; ++k) rest += a[k] * b[k];
    return sum_of_lanes(sums[0]) + rest;
}

// At this length, each value fits 16 bits, and by Cauchy and Schwarz no partial sum of products overflows 32.
float quantize_row(const float* values, std::size_t length, std::int32_t* words) {
    constexpr float integer_length = 32000;
    constexpr float least_square = 1e-30F;
    constexpr float rounder = 0x1.8p23F;
    const float square = dot_product(values, values, length);
    const float scale = __builtin_sqrtf(square) / integer_length;
    const float inverse = square > least_square ? 1 / scale : 0;
    const auto half = [&](std::size_t k) {
        return static_cast<std::uint32_t>(static_cast<std::int32_t>(values[k] * inverse + rounder - rounder));
    };
    const std::size_t n_pairs = length / 2;
    for (std::size_t k = 0; k < n_pairs; ++k)
        words[k] = static_cast<std::int32_t>((half(k) & 0xFFFFU) | half(n_pairs + k) << 16U);
    if (length % 2 == 1) words[n_pairs] = static_cast<std::int32_t>(half(length - 1) & 0xFFFFU);
    return scale;
}

void add_scaled_row(float* sum, const float* values, float weight, std::size_t length) {
    const auto updated = [&](std::size_t k) { return load<Floats>(sum + k) + weight * load<Floats>(values + k); };
    if (length < width) {
        for (std::size_t k = 0; k < length; ++k) sum[k] += weight * values[k];
        return;
    }
    // The last vector overlaps the one before it, so it is read first.
    const Floats last = updated(length - width);
    for (std::size_t k = 0; k + width < length; k += width) store(sum + k, updated(k));
    store(sum + length - width, last);
}

/// Keeps the sums of the columns from `first` on in registers. The last vector ends at `end`, and may overlap.
template <std::size_t Vectors>
void add_columns(const RowSum& job, std::size_t first, std::size_t end) {
    if constexpr (Vectors > 1) {
        if (first + (Vectors - 1) * width >= end) return add_columns<Vectors - 1>(job, first, end);
    }
    const auto start = [&](std::size_t v) { return v + 1 < Vectors ? first + v * width : end - width; };
    Floats sums[Vectors];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 12
    for (std::size_t v = 0; v < Vectors; ++v) sums[v] = load<Floats>(job.sum + start(v));
    for (std::size_t k = 0; k < job.n_rows; ++k) {
        const float* row = job.table + job.rows[k] * job.n_columns;
        const float weight = job.weights == nullptr ? 1 : job.weights[k];
#pragma GCC unroll 12
        for (std::size_t v = 0; v < Vectors; ++v) sums[v] += weight * load<Floats>(row + start(v));
    }
#pragma GCC unroll 12
    for (std::size_t v = 0; v < Vectors; ++v) store(job.sum + start(v), sums[v]);
}

void sum_rows(const RowSum& job) {
    constexpr std::size_t n_held = 8;
    if (job.n_columns < width) {
        for (std::size_t k = 0; k < job.n_rows; ++k) {
            add_scaled_row(job.sum, job.table + job.rows[k] * job.n_columns,
                           job.weights == nullptr ? 1 : job.weights[k], job.n_columns);
        }
        return;
    }
    std::size_t first = 0;
    for (; first + (n_held + 1) * width <= job.n_columns; first += n_held * width)
        add_columns<n_held>(job, first, first + n_held * width);
    add_columns<n_held + 1>(job, first, job.n_columns);
}

void spread_row(float* table, std::size_t n_columns, const float* values, float scale, const std::uint32_t* rows,
                const float* weights, std::size_t n_rows) {
    for (std::size_t k = 0; k < n_rows; ++k)
        add_scaled_row(table + rows[k] * n_columns, values, scale * weights[k], n_columns);
}

}  // namespace

ProductKernels ProductKernels::built_for(ThisSet) {
    return {multiply_all, quantize_row, dot_product, add_scaled_row, sum_rows, spread_row};
}

}  // namespace genetile::kernels
