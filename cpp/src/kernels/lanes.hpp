#pragma once

// Operations across the lanes of a vector, for kernel sources only.

#include <cstddef>
#include <cstdint>
#include <utility>  // for index_sequence, which emits no code

#include "kernels/vector.hpp"

namespace genetile::kernels {
namespace {  // NOLINT(cert-dcl59-cpp, google-build-namespaces): each instruction set needs its own copy

using Bytes = std::int8_t __attribute__((vector_size(vector_bytes)));
using Words = std::uint32_t __attribute__((vector_size(vector_bytes)));
using Longs = std::uint64_t __attribute__((vector_size(vector_bytes)));

constexpr std::size_t round_up(std::size_t count, std::size_t step) { return (count + step - 1) / step * step; }

inline Doubles abs(Doubles values) { return reinterpret_cast<Doubles>(reinterpret_cast<Longs>(values) & INT64_MAX); }

/// -128 stays as it is.
inline Bytes abs(Bytes values) {
#if defined(__AVX512F__)
    return reinterpret_cast<Bytes>(_mm512_abs_epi8(reinterpret_cast<__m512i>(values)));
#elif defined(__AVX2__)
    return reinterpret_cast<Bytes>(_mm256_abs_epi8(reinterpret_cast<__m256i>(values)));
#else
    using Unsigned = std::uint8_t __attribute__((vector_size(vector_bytes)));
    return reinterpret_cast<Bytes>(min(reinterpret_cast<Unsigned>(values), -reinterpret_cast<Unsigned>(values)));
#endif
}

template <typename Pattern, typename Vector, std::size_t... Lane>
Vector shuffle(Vector a, Vector b, std::index_sequence<Lane...> /*lanes*/) {
#if __has_builtin(__builtin_shufflevector)
    return __builtin_shufflevector(a, b, Pattern::source(Lane, sizeof...(Lane))...);
#else  // GCC 11
    using Indices = decltype(a < b);
    return __builtin_shuffle(a, b, Indices{Pattern::source(Lane, sizeof...(Lane))...});
#endif
}

/// Lane `k` of the result is lane `Pattern::source(k, lanes)` of `a` followed by `b`.
template <typename Pattern, typename Vector>
Vector shuffle(Vector a, Vector b) {
    return shuffle<Pattern>(a, b, std::make_index_sequence<lanes<Vector>>{});
}

template <std::size_t Distance>
struct Partner {
    static constexpr std::size_t source(std::size_t lane, std::size_t /*count*/) { return lane ^ Distance; }
};

struct EvenLanes {
    static constexpr std::size_t source(std::size_t lane, std::size_t /*count*/) { return 2 * lane; }
};

/// Combines all lanes, each half with the other first, and gives the outcome in every lane.
template <typename Vector, typename Combine, std::size_t Distance = lanes<Vector> / 2>
Vector reduce(Vector vector, const Combine& combine) {
    if constexpr (Distance == 0) {
        return vector;
    } else {
        const Vector combined = combine(vector, shuffle<Partner<Distance>>(vector, vector));
        return reduce<Vector, Combine, Distance / 2>(combined, combine);
    }
}

template <typename Vector>
auto sum_of_lanes(Vector vector) {
    return reduce(vector, [](Vector a, Vector b) { return a + b; })[0];
}

/// The low half of each lane of `a`, then of `b`.
template <typename Narrow, typename Wide>
Narrow narrow(Wide a, Wide b) {
    return shuffle<EvenLanes>(reinterpret_cast<Narrow>(a), reinterpret_cast<Narrow>(b));
}

/// Bit `k` tells whether a comparison of 32-bit or 64-bit lanes held in lane `k`.
template <typename Mask>
std::uint32_t lane_bits(Mask mask) {
    [[maybe_unused]] constexpr bool wide = sizeof mask[0] == 8;
#if defined(__AVX512F__)
    const auto bits = reinterpret_cast<__m512i>(mask);
    return wide ? _mm512_movepi64_mask(bits) : _mm512_movepi32_mask(bits);
#elif defined(__AVX2__)
    return static_cast<std::uint32_t>(wide ? _mm256_movemask_pd(reinterpret_cast<__m256d>(mask))
                                           : _mm256_movemask_ps(reinterpret_cast<__m256>(mask)));
#elif defined(__SSE2__)
    return static_cast<std::uint32_t>(wide ? _mm_movemask_pd(reinterpret_cast<__m128d>(mask))
                                           : _mm_movemask_ps(reinterpret_cast<__m128>(mask)));
#else
    for (std::size_t lane = 0; lane < lanes<Mask>; ++lane) mask[lane] &= 1 << lane;
    return static_cast<std::uint32_t>(sum_of_lanes(mask));
#endif
}

/// For each pattern of eight bits, the positions of those that are set.
struct BitPositions {
    std::uint32_t of[256][8] = {};

    constexpr BitPositions() {
        for (unsigned bits = 0; bits < 256; ++bits) {
            for (unsigned bit = 0, count = 0; bit < 8; ++bit) {
                if ((bits >> bit & 1U) != 0) of[bits][count++] = bit;
            }
        }
    }
};

/// Writes the positions of the values below the limit, and returns how many. Both arrays are padded to whole vectors.
inline std::size_t list_below(const std::int32_t* values, std::size_t count, std::int32_t limit,
                              std::uint32_t* positions) {
    static constexpr BitPositions table;
    constexpr std::size_t step = lanes<Ints> < 8 ? lanes<Ints> : 8;
    using Step = std::uint32_t __attribute__((vector_size(4 * step)));
    std::size_t listed = 0;
    for (std::uint32_t first = 0; first < count; first += lanes<Ints>) {
        const std::uint32_t bits = lane_bits(load<Ints>(values + first) < limit);
        for (std::uint32_t part = 0; part < lanes<Ints>; part += step) {
            const std::uint32_t pattern = bits >> part & 0xFFU;
            store(positions + listed, load<Step>(table.of[pattern]) + (first + part));
            listed += static_cast<std::size_t>(__builtin_popcount(pattern));
        }
    }
    return listed;
}

}  // namespace
}  // namespace genetile::kernels
