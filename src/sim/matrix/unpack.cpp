#include "sim/matrix/unpack.hpp"

#include "sim/formats.hpp"
#include "sim/simd.hpp"

#if CKIT_HAS_AVX2
#include <immintrin.h>
#endif

namespace ckit::sim {
namespace {

template <unsigned lanes, unsigned bits, float (*convert)(std::uint32_t)>
CKIT_INLINE void unpack(const Lanes* __restrict registers, unsigned count, Floats* __restrict items) {
    for (unsigned item = 0; item < 32 * count / bits; ++item) {
        const Lanes& low = registers[item * bits / 32];
        const Lanes& high = registers[(item * bits + bits - 1) / 32];
        const unsigned shift = item * bits % 32;
        for (unsigned lane = 0; lane < lanes; ++lane) {
            const std::uint32_t carried = 32 % bits == 0 ? 0 : high[lane] << (31 - shift) << 1;
            items[item][lane] = convert(low[lane] >> shift | carried);
        }
    }
}

template <const FloatFormat& format>
CKIT_INLINE float from_format(std::uint32_t code) {
    return decode(format, code);
}

CKIT_INLINE float from_f32(std::uint32_t bits) {
    return std::bit_cast<float>(bits);
}

/// Ten bits of the mantissa count.
CKIT_INLINE float from_xf32(std::uint32_t bits) {
    return std::bit_cast<float>(bits & 0xffff'e000);
}

template <typename Integer, unsigned bits>
CKIT_INLINE float from_integer(std::uint32_t code) {
    return static_cast<float>(static_cast<std::int32_t>(static_cast<Integer>(code << (32 - bits)) >> (32 - bits)));
}

template <unsigned lanes, unsigned bits>
Unpack of_integers(Integers integers) {
    return integers == Integers::are_signed ? simd<unpack<lanes, bits, from_integer<std::int32_t, bits>>>()
                                            : simd<unpack<lanes, bits, from_integer<std::uint32_t, bits>>>();
}

template <unsigned lanes, const FloatFormat& format>
Unpack of_format() {
    return widest_simd<unpack<lanes, format.width(), from_format<format>>>();
}

#if CKIT_HAS_AVX2
template <unsigned lanes>
CKIT_AVX2 void unpack_halves(const Lanes* registers, unsigned count, Floats* items) {
    const __m128i low_then_high = _mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    for (unsigned at = 0; at < count; ++at) {
        for (unsigned lane = 0; lane < lanes; lane += 8) {
            const auto* const pairs = reinterpret_cast<const __m128i*>(&registers[at][lane]);
            const __m128i first = _mm_shuffle_epi8(pairs[0], low_then_high);
            const __m128i second = _mm_shuffle_epi8(pairs[1], low_then_high);
            _mm256_store_ps(&items[2 * at][lane], _mm256_cvtph_ps(_mm_unpacklo_epi64(first, second)));
            _mm256_store_ps(&items[2 * at + 1][lane], _mm256_cvtph_ps(_mm_unpackhi_epi64(first, second)));
        }
    }
}

template <unsigned lanes>
CKIT_AVX512 void unpack_halves_wide(const Lanes* registers, unsigned count, Floats* items) {
    for (unsigned at = 0; at < count; ++at) {
        for (unsigned lane = 0; lane < lanes; lane += 16) {
            const __m512i pairs = _mm512_load_si512(&registers[at][lane]);
            const __m512i high = _mm512_srli_epi32(pairs, 16);
            _mm512_store_ps(&items[2 * at][lane], _mm512_cvtph_ps(_mm512_cvtepi32_epi16(pairs)));
            _mm512_store_ps(&items[2 * at + 1][lane], _mm512_cvtph_ps(_mm512_cvtepi32_epi16(high)));
        }
    }
}
#endif

template <unsigned lanes>
Unpack of_halves() {
#if CKIT_HAS_AVX2
    if (use_avx2()) {
        return use_avx512() ? unpack_halves_wide<lanes> : unpack_halves<lanes>;
    }
#endif
    return unpack<lanes, 16, from_format<formats::f16>>;
}

template <unsigned lanes>
Unpack of_type(gpu::MatrixType type, gpu::Fp8 small_floats, Integers integers) {
    using enum gpu::MatrixType;
    const bool ocp = small_floats == gpu::Fp8::ocp;
    switch (type) {
    case f16:
        return of_halves<lanes>();
    case bf16:
        return of_format<lanes, formats::bf16>();
    case fp8:
        return ocp ? of_format<lanes, formats::fp8_ocp>() : of_format<lanes, formats::fp8_fnuz>();
    case bf8:
        return ocp ? of_format<lanes, formats::bf8_ocp>() : of_format<lanes, formats::bf8_fnuz>();
    case fp6:
        return of_format<lane_count, formats::fp6>();
    case bf6:
        return of_format<lane_count, formats::bf6>();
    case fp4:
        return of_format<lane_count, formats::fp4>();
    case i8:
        return of_integers<lanes, 8>(integers);
    case i4:
        return of_integers<lanes, 4>(integers);
    case xf32:
        return simd<unpack<lane_count, 32, from_xf32>>();
    default:
        return simd<unpack<lane_count, 32, from_f32>>();
    }
}

} // namespace

Unpack unpacker(gpu::MatrixType type, const gpu::Target& target, unsigned lanes, Integers integers) {
    const auto of_lanes = lanes == 16 ? of_type<16> : lanes == 32 ? of_type<32> : of_type<lane_count>;
    return of_lanes(type, target.fp8, integers);
}

} // namespace ckit::sim
