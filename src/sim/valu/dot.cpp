// Dot products of the elements of two dwords, added to a third.
#include "gpu/arch.hpp"
#include "sim/valu/lanewise.hpp"

namespace ckit::sim::valu {
namespace {

/// In any mode it rounds to nearest and has no f32 denormals. Only gfx90a flushes those of f16.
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

} // namespace

Rows dot_rows() {
    const Operation f16 = except_on<dot2_float<flushed<float>>, gpu::Arch::gfx90a, dot2_float<flushed_f16>>().taking(
        {pair_of(Kind::f16), pair_of(Kind::f16), {Kind::f32}});
    const Operation bf16 =
        of<dot2_float<flushed<float>>>().taking({pair_of(Kind::bf16), pair_of(Kind::bf16), {Kind::f32}});
    return {
        {"v_dot2_f32_f16", f16},
        {"v_dot2c_f32_f16", f16.accumulating()},
        {"v_dot2_f32_bf16", bf16},
        {"v_dot2c_f32_bf16", bf16.accumulating()},
        {"v_dot2_u32_u16", exact<u32, dot2<u16, u32>>()},
        {"v_dot2_i32_i16", exact<i32, dot2<i16, i32>>()},
        {"v_dot2c_i32_i16", exact<i32, dot2<i16, i32>>().accumulating()},
        {"v_dot4_u32_u8", exact<u32, dot<u32, 8>>()},
        {"v_dot4_i32_i8", hot_exact<i32, dot<i32, 8>>()},
        {"v_dot4c_i32_i8", hot_exact<i32, dot<i32, 8>>().accumulating()},
        {"v_dot8_u32_u4", exact<u32, dot<u32, 4>>()},
        {"v_dot8_i32_i4", exact<i32, dot<i32, 4>>()},
        {"v_dot8c_i32_i4", exact<i32, dot<i32, 4>>().accumulating()},
    };
}

} // namespace ckit::sim::valu
