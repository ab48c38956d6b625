#pragma once

// Vector types as wide as the instruction set being compiled, for kernel sources only.

#include <cstddef>
#include <cstdint>

#include "kernels/dispatch.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#endif

namespace genetile::kernels {
namespace {  // NOLINT(cert-dcl59-cpp, google-build-namespaces): each instruction set needs its own copy

using ThisSet = GENETILE_KERNEL_SET;

constexpr std::size_t register_bytes(Baseline) { return 16; }
constexpr std::size_t register_bytes(Avx2) { return 32; }
constexpr std::size_t register_bytes(Avx512) { return 64; }
constexpr std::size_t vector_bytes = register_bytes(ThisSet{});

using Floats = float __attribute__((vector_size(vector_bytes)));
using Doubles = double __attribute__((vector_size(vector_bytes)));
using Ints = std::int32_t __attribute__((vector_size(vector_bytes)));
using Shorts = std::int16_t __attribute__((vector_size(vector_bytes)));

template <typename Vector>
constexpr std::size_t lanes = sizeof(Vector) / sizeof(Vector{}[0]);

template <typename Vector, typename Scalar>
Vector load(const Scalar* source) {
    Vector vector;
    __builtin_memcpy(&vector, source, sizeof vector);
    return vector;
}

template <typename Vector, typename Scalar>
void store(Scalar* target, Vector vector) {
    __builtin_memcpy(target, &vector, sizeof vector);
}

template <typename Vector, typename Scalar>
Vector broadcast(Scalar value) {
    return value - Vector{};
}

/// `b` where either is NaN.
template <typename Vector>
Vector min(Vector a, Vector b) {
    return a < b ? a : b;
}

/// `b` where either is NaN.
template <typename Vector>
Vector max(Vector a, Vector b) {
    return a > b ? a : b;
}

// Beside a constant, GCC would compare and blend, which takes several times as long as the instruction for it.
#if defined(__AVX512F__)
inline Floats min(Floats a, Floats b) { return _mm512_maskz_min_ps(0xFFFF, a, b); }
inline Floats max(Floats a, Floats b) { return _mm512_maskz_max_ps(0xFFFF, a, b); }
#elif defined(__AVX2__)
inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
#elif defined(__SSE2__)
inline Floats min(Floats a, Floats b) { return _mm_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm_max_ps(a, b); }
#endif

inline Floats abs(Floats values) { return reinterpret_cast<Floats>(reinterpret_cast<Ints>(values) & 0x7FFFFFFF); }

}  // namespace
}  // namespace genetile::kernels
