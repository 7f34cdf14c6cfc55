#include "sim/valu/halves.hpp"

#include "sim/valu/lanes.hpp"

#if CKIT_HAS_AVX2
#include <immintrin.h>
#endif

namespace ckit::sim::valu {
namespace {

#if CKIT_HAS_AVX2
CKIT_AVX2 void widen_with_f16c(const Lanes& from, Lanes& to) {
    for (unsigned lane = 0; lane < lane_count; lane += 8) {
        const __m256i loaded = _mm256_load_si256(reinterpret_cast<const __m256i*>(&from[lane]));
        const __m256i codes = _mm256_and_si256(loaded, _mm256_set1_epi32(0xffff));
        const __m128i packed = _mm_packus_epi32(_mm256_castsi256_si128(codes), _mm256_extracti128_si256(codes, 1));
        const __m256 values = _mm256_cvtph_ps(packed);

        // The CPU has made every NaN quiet.
        const __m256i was_clear = _mm256_andnot_si256(_mm256_slli_epi32(codes, 13), _mm256_set1_epi32(f32_bits::quiet));
        const __m256 added = _mm256_and_ps(_mm256_cmp_ps(values, values, _CMP_UNORD_Q), _mm256_castsi256_ps(was_clear));
        _mm256_store_ps(reinterpret_cast<float*>(&to[lane]), _mm256_xor_ps(values, added));
    }
}

CKIT_AVX512 void widen_with_avx512(const Lanes& from, Lanes& to) {
    const __m512i quiet = _mm512_set1_epi32(f32_bits::quiet);
    for (unsigned lane = 0; lane < lane_count; lane += 16) {
        const __m512i codes = _mm512_load_si512(&from[lane]);
        const __m512 values = _mm512_cvtph_ps(_mm512_cvtepi32_epi16(codes));
        const __m512i was_clear = _mm512_andnot_si512(_mm512_slli_epi32(codes, 13), quiet);
        const __m512i bits = _mm512_castps_si512(values);
        const __mmask16 nans = _mm512_cmp_ps_mask(values, values, _CMP_UNORD_Q);
        _mm512_store_si512(&to[lane], _mm512_mask_xor_epi32(bits, nans, bits, was_clear));
    }
}

template <int rounding>
CKIT_AVX2 void narrow_with_f16c(const Lanes& from, Lanes& to) {
    for (unsigned lane = 0; lane < lane_count; lane += 8) {
        const __m128i codes = _mm256_cvtps_ph(_mm256_load_ps(reinterpret_cast<const float*>(&from[lane])), rounding);
        _mm256_store_si256(reinterpret_cast<__m256i*>(&to[lane]), _mm256_cvtepu16_epi32(codes));
    }
}

/// In the order of Rounding.
constexpr std::array f16c_narrowers{narrow_with_f16c<_MM_FROUND_TO_NEAREST_INT>,
                                    narrow_with_f16c<_MM_FROUND_TO_POS_INF>, narrow_with_f16c<_MM_FROUND_TO_NEG_INF>,
                                    narrow_with_f16c<_MM_FROUND_TO_ZERO>};
#endif

} // namespace

void widen_halves(const Lanes& from, Lanes& to) {
#if CKIT_HAS_AVX2
    if (use_avx2()) {
        use_avx512() ? widen_with_avx512(from, to) : widen_with_f16c(from, to);
        return;
    }
#endif
    transform(from, to, [](u32 code) { return bits_of(decode(formats::f16, code)); });
}

void narrow_halves(const Lanes& from, Lanes& to, Rounding rounding, Overflow overflow) {
#if CKIT_HAS_AVX2
    if (use_avx2() && overflow == Overflow::special) {
        f16c_narrowers[static_cast<unsigned>(rounding)](from, to);
        return;
    }
#endif
    transform(from, to, [=](u32 bits) {
        const auto value = std::bit_cast<float>(bits);
        return encode(formats::f16, value, std::isinf(value) ? Overflow::special : overflow, rounding);
    });
}

} // namespace ckit::sim::valu
