// Dot products of the elements of two dwords, added to a third.
#include "gpu/arch.hpp"
#include "sim/valu/lanewise.hpp"

#if CKIT_HAS_AVX2
#include <immintrin.h>
#endif

namespace ckit::sim::valu {
namespace {

/// In any mode it rounds to nearest and has no f32 denormals. Only gfx908 and gfx90a flush those of f16.
template <auto flush_input>
CKIT_INLINE float dot2_float(Two<float> a, Two<float> b, float c) {
    const float first = flushed(c) + flush_input(a.low) * flush_input(b.low);
    return flushed(first + flush_input(a.high) * flush_input(b.high));
}

template <typename T, typename Sum>
i64 dot2(Two<T> a, Two<T> b, Sum c) {
    return i64{a.low} * b.low + i64{a.high} * b.high + c;
}

template <typename T, unsigned bits, unsigned index = 0>
CKIT_INLINE T sum_of_products(u32 a, u32 b) {
    if constexpr (index == 32 / bits) {
        return 0;
    } else {
        return element<T, bits>(a, index) * element<T, bits>(b, index) + sum_of_products<T, bits, index + 1>(a, b);
    }
}

template <typename T, unsigned bits>
CKIT_INLINE i64 dot(u32 a, u32 b, T c) {
    return i64{sum_of_products<T, bits>(a, b)} + c;
}

#if CKIT_HAS_AVX2
/// The even and the odd bytes are widened to words, of which the CPU multiplies and sums pairs.
CKIT_AVX2 inline bool dot_of_bytes(const Frame& frame) {
    const auto* a = reinterpret_cast<const __m256i*>(frame.sources[0]);
    const auto* b = reinterpret_cast<const __m256i*>(frame.sources[1]);
    const auto* c = reinterpret_cast<const __m256i*>(frame.sources[2]);
    auto* result = reinterpret_cast<__m256i*>(frame.results[0]);
    const __m256i low_bytes = _mm256_set1_epi16(1);
    const unsigned eights = frame.is_wide ? 8 : 4;
#pragma GCC unroll 4
    for (unsigned at = 0; at < eights; ++at) {
        const __m256i even =
            _mm256_madd_epi16(_mm256_maddubs_epi16(low_bytes, a[at]), _mm256_maddubs_epi16(low_bytes, b[at]));
        const __m256i odd = _mm256_madd_epi16(_mm256_srai_epi16(a[at], 8), _mm256_srai_epi16(b[at], 8));
        result[at] = _mm256_add_epi32(_mm256_add_epi32(even, odd), c[at]);
    }
    return true;
}

constexpr Body dot4_body = dot_of_bytes;
#else
constexpr Body dot4_body = in_usual_modes<wrapped<i32, dot<i32, 8>>>;
#endif

bool is_before_gfx942(const gpu::Target& target) {
    return target.arch <= gpu::Arch::gfx90a;
}

/// Bits 0 and 1 of the immediate say whether the elements of `a` and of `b` are signed.
template <unsigned bits>
CKIT_INLINE i64 mixed_dot(u32 a, u32 b, i32 c, Context context) {
    const auto value = [&](u32 packed, unsigned index, unsigned source) {
        const u32 sign = (context.immediate >> source & 1) << (bits - 1);
        return static_cast<i32>((element<u32, bits>(packed, index) ^ sign) - sign);
    };
    i32 sum = 0;
#pragma GCC unroll 8
    for (unsigned index = 0; index < 32 / bits; ++index) {
        sum += value(a, index, 0) * value(b, index, 1);
    }
    return i64{sum} + c;
}

void neg_means_signed(Operation& operation, Modifiers& modifiers, Instruction& /*instruction*/) {
    operation.immediate = modifiers.neg & 3;
    modifiers = {.clamp = modifiers.clamp};
}

template <const FloatFormat& of_a, const FloatFormat& of_b>
CKIT_INLINE float dot4_float(u32 a, u32 b, float c) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
        c += decode(of_a, a >> shift) * decode(of_b, b >> shift);
    }
    return c;
}

/// neg_hi means abs of the addend, and the bytes take no modifier.
void modify_addend_only(Operation& /*operation*/, Modifiers& modifiers, Instruction& /*instruction*/) {
    modifiers = {.abs = modifiers.neg_high & 4, .neg = modifiers.neg & 4};
}

template <const FloatFormat& of_a, const FloatFormat& of_b>
Operation dot4_of() {
    return of<dot4_float<of_a, of_b>>().adjusted(modify_addend_only);
}

} // namespace

Rows dot_rows() {
    const Operation f16 = except_on<dot2_float<flushed<float>>, is_before_gfx942, dot2_float<flushed_f16>>().taking(
        {pair_of(Kind::f16), pair_of(Kind::f16), {Kind::f32}});
    const Operation bf16 =
        of<dot2_float<flushed<float>>>().taking({pair_of(Kind::bf16), pair_of(Kind::bf16), {Kind::f32}});
    const Operation dot4 = clamping<saturated<i32, dot<i32, 8>>>(hot<wrapped<i32, dot<i32, 8>>, dot4_body>());
    return by_work({
        {Work::dot,
         {
             {"v_dot2_f32_f16", f16},
             {"v_dot2c_f32_f16", f16.accumulating()},
             {"v_dot2_f32_bf16", bf16},
             {"v_dot2c_f32_bf16", bf16.accumulating()},
             {"v_dot2_f16_f16", f16.taking({pair_of(Kind::f16), pair_of(Kind::f16), {Kind::f16}}).giving({Kind::f16})},
             {"v_dot2_bf16_bf16",
              bf16.taking({pair_of(Kind::bf16), pair_of(Kind::bf16), {Kind::bf16}}).giving({Kind::bf16})},
             {"v_dot4_f32_fp8_fp8", dot4_of<formats::fp8_ocp, formats::fp8_ocp>()},
             {"v_dot4_f32_fp8_bf8", dot4_of<formats::fp8_ocp, formats::bf8_ocp>()},
             {"v_dot4_f32_bf8_fp8", dot4_of<formats::bf8_ocp, formats::fp8_ocp>()},
             {"v_dot4_f32_bf8_bf8", dot4_of<formats::bf8_ocp, formats::bf8_ocp>()},
             {"v_dot4_i32_iu8", hot_exact<i32, mixed_dot<8>>().adjusted(neg_means_signed)},
             {"v_dot8_i32_iu4", exact<i32, mixed_dot<4>>().adjusted(neg_means_signed)},
             {"v_dot2_u32_u16", exact<u32, dot2<u16, u32>>()},
             {"v_dot2_i32_i16", exact<i32, dot2<i16, i32>>()},
             {"v_dot2c_i32_i16", exact<i32, dot2<i16, i32>>().accumulating()},
             {"v_dot4_u32_u8", exact<u32, dot<u32, 8>>()},
             {"v_dot4_i32_i8", dot4},
             {"v_dot4c_i32_i8", dot4.accumulating()},
             {"v_dot8_u32_u4", exact<u32, dot<u32, 4>>()},
             {"v_dot8_i32_i4", exact<i32, dot<i32, 4>>()},
             {"v_dot8c_i32_i4", exact<i32, dot<i32, 4>>().accumulating()},
         }},
    });
}

} // namespace ckit::sim::valu
