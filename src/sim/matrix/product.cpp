// This file alone is compiled with contraction, so that `sum + a * b` is one instruction where the CPU has it.
#include "sim/matrix/product.hpp"

#include "sim/simd.hpp"

#include <cmath>

namespace ckit::sim {
namespace {

using Eight = float __attribute__((vector_size(32), aligned(32)));
using Sixteen = float __attribute__((vector_size(64), aligned(64)));

/// A part of D that stays in SIMD registers while k runs.
template <typename Simd, unsigned row_count, unsigned column_count>
struct Tile {
    using Vector = Simd;
    static constexpr unsigned rows = row_count;
    static constexpr unsigned columns = column_count;
    static constexpr unsigned width = sizeof(Vector) / sizeof(float);
    static constexpr unsigned across = columns / width;
};
using NarrowTile = Tile<Eight, 4, 16>;

/// The tile's rows are `row_step` lanes apart in A.
template <typename Shape, unsigned size, unsigned groups, unsigned row_step = 1>
CKIT_INLINE void multiply_tile(const float* __restrict a, const float* __restrict b, unsigned items,
                               float* __restrict d) {
    using Vector = typename Shape::Vector;
    constexpr unsigned count = Shape::rows * Shape::across;
    const auto place = [d](unsigned at) {
        return d + row_offset(size, at / Shape::across) + at % Shape::across * Shape::width;
    };
    Vector sums[count];
#pragma GCC unroll 16
    for (unsigned at = 0; at < count; ++at) {
        std::memcpy(&sums[at], place(at), sizeof(Vector));
    }
#pragma GCC unroll 4
    for (unsigned item = 0; item < items; ++item, a += lane_count, b += lane_count) {
#pragma GCC unroll 4
        for (unsigned group = 0; group < groups; ++group) {
            const auto* const of_b = reinterpret_cast<const Vector*>(b + group * size);
#pragma GCC unroll 16
            for (unsigned at = 0; at < count; ++at) {
                sums[at] += a[group * size + at / Shape::across * row_step] * of_b[at % Shape::across];
            }
        }
    }
#pragma GCC unroll 16
    for (unsigned at = 0; at < count; ++at) {
        std::memcpy(place(at), &sums[at], sizeof(Vector));
    }
}

/// With `known_items`, the loop over k is unrolled.
template <typename Shape, unsigned size, unsigned groups, unsigned known_items>
CKIT_INLINE void multiply(const float* a, const float* b, unsigned any_items, float* d) {
    const unsigned items = known_items != 0 ? known_items : any_items;
    for (unsigned i = 0; i < size; i += Shape::rows) {
        for (unsigned j = 0; j < size; j += Shape::columns) {
            // Hidden, or the compiler keeps B from tile to tile, in more registers than there are.
            multiply_tile<Shape, size, groups>(opaque(a + i), opaque(b + j), items, d + row_offset(size, i) + j);
        }
    }
}

template <unsigned size, unsigned groups, unsigned known_items = 0>
Product tiled() {
    return widest_simd<multiply<NarrowTile, size, groups, known_items>,
                       multiply<Tile<Sixteen, 8, size>, size, groups, known_items>>();
}

template <unsigned size, unsigned groups>
CKIT_INLINE void multiply_fused(const float* __restrict a, const float* __restrict b, unsigned items,
                                float* __restrict d) {
    for (unsigned step = 0; step < items * groups; ++step) {
        const unsigned at = step / groups * lane_count + step % groups * size;
        for (unsigned i = 0; i < size; ++i) {
            float* const row = d + row_offset(size, i);
            for (unsigned j = 0; j < size; ++j) {
                row[j] = std::fma(a[at + i], b[at + j], row[j]);
            }
        }
    }
}

/// Each 16 lanes compute their rows of D from their own copy of A and B, so copies that differ give a wrong result.
template <typename Shape, unsigned lanes, unsigned copy_step>
CKIT_INLINE void multiply_as_gfx11(const float* a, const float* b, unsigned items, float* d) {
    constexpr unsigned across = lanes / 16;
    for (unsigned group = 0; group < across; ++group) {
        for (unsigned reg = 0; reg < 16 / across; reg += 4) {
            multiply_tile<Shape, 16, 1, across>(opaque(a + copy_step * group + group + across * reg),
                                                opaque(b + copy_step * group), items,
                                                d + reg * lane_count + 16 * group);
        }
    }
}

template <unsigned lanes, unsigned copy_step = 16>
Product as_gfx11() {
    return widest_simd<multiply_as_gfx11<NarrowTile, lanes, copy_step>,
                       multiply_as_gfx11<Tile<Sixteen, 4, 16>, lanes, copy_step>>();
}

template <typename Shape, unsigned lanes, unsigned groups>
CKIT_INLINE void multiply_as_gfx12(const float* a, const float* b, unsigned items, float* d) {
    for (unsigned i = 0; i < 16; i += 4) {
        const unsigned later_four = lanes == 32 ? 4 * lane_count : 32;
        multiply_tile<Shape, 16, groups>(opaque(a + i), opaque(b), items, d + 16 * (i / 8) + later_four * (i / 4 % 2));
    }
}

template <unsigned lanes, unsigned groups>
Product as_gfx12() {
    return widest_simd<multiply_as_gfx12<NarrowTile, lanes, groups>,
                       multiply_as_gfx12<Tile<Sixteen, 4, 16>, lanes, groups>>();
}

// Products of narrower types are exact in f32, so only those of f32 need a CPU without FMA to work harder.
template <unsigned size, unsigned groups>
Product choose(unsigned items, gpu::MatrixType input) {
    if (input == gpu::MatrixType::f32 && CKIT_HAS_AVX2 != 0 && !use_avx2()) {
        return multiply_fused<size, groups>;
    }
    return items == 4 ? tiled<size, groups, 4>() : tiled<size, groups>();
}

} // namespace

Product multiplier(unsigned size, unsigned groups, unsigned items, gpu::MatrixType input) {
    if (size == 4) {
        return simd<multiply_fused<4, 1>>();
    }
    if (size == 16) {
        return groups == 1 ? choose<16, 1>(items, input) : choose<16, 4>(items, input);
    }
    return groups == 1 ? choose<32, 1>(items, input) : choose<32, 2>(items, input);
}

Product wmma_multiplier(const gpu::MfmaInstruction& wmma, unsigned groups) {
    if (wmma.generation == gpu::Generation::gfx11) {
        return wmma.lanes == 32 ? as_gfx11<32>() : as_gfx11<64>();
    }
    if (wmma.lanes == 32) {
        return as_gfx12<32, 2>();
    }
    return groups == 2 ? as_gfx12<64, 2>() : as_gfx12<64, 4>();
}

Product first_copy_multiplier(const gpu::MfmaInstruction& wmma) {
    return wmma.lanes == 32 ? as_gfx11<32, 0>() : as_gfx11<64, 0>();
}

} // namespace ckit::sim
