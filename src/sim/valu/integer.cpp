// Integer sums and products.
#include "sim/valu/lanewise.hpp"

namespace ckit::sim::valu {
namespace {

template <typename T>
i64 add(T a, T b) {
    return i64{a} + b;
}

template <typename T>
i64 sub(T a, T b) {
    return i64{a} - b;
}

template <typename T>
i64 subrev(T a, T b) {
    return i64{b} - a;
}

template <typename T>
i64 mul(T a, T b) {
    return i64{a} * b;
}

template <typename T, typename Addend = T>
i64 mad(T a, T b, Addend c) {
    return i64{a} * b + c;
}

template <typename T>
i64 mul24(T a, T b) {
    return mul(element<T, 24>(a, 0), element<T, 24>(b, 0));
}

template <typename T>
i64 mad24(T a, T b, T c) {
    return mul24(a, b) + c;
}

template <typename T>
u32 mul_hi24(T a, T b) {
    return high_dword(mul24(a, b));
}

u32 mul_lo(u32 a, u32 b) {
    return a * b;
}

u32 mul_hi_u32(u32 a, u32 b) {
    return high_dword(u64{a} * b);
}

u32 mul_hi_i32(i32 a, i32 b) {
    return high_dword(i64{a} * b);
}

/// SIMD multiplies every other dword into 64 bits, so lanes are taken in pairs. `to` may be a source.
template <typename T>
CKIT_INLINE void multiply_high(const Frame& frame, Lanes& to) {
    using Wide = std::conditional_t<std::is_signed_v<T>, i64, u64>;
    const auto* const a = reinterpret_cast<const u64*>(frame.sources[0]);
    const auto* const b = reinterpret_cast<const u64*>(frame.sources[1]);
    auto* const pairs = reinterpret_cast<u64*>(&to);
    each_half(frame.is_wide, [&](unsigned first) __attribute__((always_inline)) {
        CKIT_INDEPENDENT_LANES
        for (unsigned at = first / 2; at < first / 2 + 16; ++at) {
            const u64 even = Wide{static_cast<T>(a[at])} * static_cast<T>(b[at]);
            const u64 odd = Wide{static_cast<T>(a[at] >> 32)} * static_cast<T>(b[at] >> 32);
            pairs[at] = even >> 32 | odd >> 32 << 32;
        }
    });
}

template <typename T>
CKIT_INLINE bool high_products(const Frame& frame) {
    multiply_high<T>(frame, *frame.results[0]);
    return true;
}

u32 add3(u32 a, u32 b, u32 c) {
    return a + b + c;
}

u32 xad(u32 a, u32 b, u32 c) {
    return (a ^ b) + c;
}

u32 lshl_add(u32 a, u32 shift, u32 c) {
    return (a << shift % 32) + c;
}

u32 add_lshl(u32 a, u32 b, u32 shift) {
    return (a + b) << shift % 32;
}

/// Nearly every address goes through this. In dwords it takes half the SIMD operations.
u64 lshl_add_u64(u64 a, u32 shift, u64 c) {
    shift %= 8;
    const u32 low = (low_dword(a) << shift) + low_dword(c);
    const u32 high = (high_dword(a) << shift | low_dword(a) >> 1 >> (31 - shift)) + high_dword(c);
    return join_dwords(low, high + (low < low_dword(c) ? 1 : 0));
}

u64 add_u64(u64 a, u32 /*shift*/, u64 c) {
    return lshl_add_u64(a, 0, c);
}

/// The compiler also uses it as a plain sum, for which there is no other instruction.
CKIT_INLINE bool address_sum(const Frame& frame) {
    if (is_constant(frame, 2, 0)) {
        return in_usual_modes<add_u64>(frame);
    }
    return in_usual_modes<lshl_add_u64>(frame);
}

// With a carry out

Flagged<u32> addc(u32 a, u32 b, bool carry) {
    const u32 sum = a + b + (carry ? 1 : 0);
    return {sum, carry ? sum <= a : sum < a};
}

Flagged<u32> subb(u32 a, u32 b, bool borrow) {
    return {a - b - (borrow ? 1 : 0), borrow ? a <= b : a < b};
}

Flagged<u32> subbrev(u32 a, u32 b, bool borrow) {
    return subb(b, a, borrow);
}

template <auto function>
Flagged<u32> without_carry_in(u32 a, u32 b) {
    return function(a, b, false);
}

template <auto function, u32 limit>
Flagged<u32> clamped_to(u32 a, u32 b, bool carry) {
    const auto [value, flag] = function(a, b, carry);
    return {flag ? limit : value, flag};
}

/// The low half of an address seldom carries.
template <auto function>
CKIT_INLINE bool mostly_without_carry_in(const Frame& frame) {
    return is_constant(frame, 2, 0) ? in_usual_modes<without_carry_in<function>>(frame)
                                    : in_usual_modes<function>(frame);
}

template <auto function, u32 limit>
Operation carry_in_and_out() {
    return clamping<clamped_to<function, limit>>(hot<function, mostly_without_carry_in<function>>());
}

template <auto function, u32 limit>
Operation carry_out() {
    return clamping<without_carry_in<clamped_to<function, limit>>>(hot<without_carry_in<function>>());
}

/// In dwords, which takes half the SIMD operations. The flag is bit 64 of the exact result: a carry, or its sign.
template <typename T>
Flagged<u64> add_product(u32 a, u32 b, u64 c, u32 high_product) {
    const u32 low = a * b + low_dword(c);
    const u32 high = high_product + (low < low_dword(c) ? 1 : 0) + high_dword(c);
    const u32 signs = ((high_product ^ high_dword(c)) >> 31) != 0 ? high : high_dword(c);
    return {join_dwords(low, high), std::is_signed_v<T> ? signs >> 31 != 0 : high < high_dword(c)};
}

template <typename T>
CKIT_INLINE bool wide_mad(const Frame& frame) {
    Lanes high_product;
    multiply_high<T>(frame, high_product);
    Frame with_product = frame;
    with_product.sources[4] = &high_product;
    return in_usual_modes<add_product<T>>(with_product);
}

Flagged<u64> mad_u64(u32 a, u32 b, u64 c) {
    return add_product<u32>(a, b, c, mul_hi_u32(a, b));
}

Flagged<u64> mad_u64_clamped(u32 a, u32 b, u64 c) {
    const auto [sum, carry] = mad_u64(a, b, c);
    return {carry ? Limits<u64>::max() : sum, carry};
}

Flagged<i64> mad_i64(i32 a, i32 b, i64 c) {
    const auto [sum, negative] = add_product<i32>(a, b, c, mul_hi_i32(a, b));
    return {static_cast<i64>(sum), negative};
}

Flagged<i64> mad_i64_clamped(i32 a, i32 b, i64 c) {
    const auto [sum, negative] = mad_i64(a, b, c);
    const i64 limit = negative ? Limits<i64>::min() : Limits<i64>::max();
    return {negative == (sum < 0) ? sum : limit, negative};
}

} // namespace

Rows integer_rows() {
    constexpr u32 top = Limits<u32>::max();
    return by_work({
        {Work::add,
         {
             {"v_add_u32", hot_exact<u32, add<u32>>()},
             {"v_sub_u32", hot_exact<u32, sub<u32>>()},
             {"v_subrev_u32", hot_exact<u32, subrev<u32>>()},
             {"v_add_i32", hot_exact<i32, add<i32>>()},
             {"v_sub_i32", exact<i32, sub<i32>>()},
             {"v_add3_u32", hot<add3>()},
             {"v_xad_u32", hot<xad>()},
             {"v_lshl_add_u32", hot<lshl_add>()},
             {"v_add_lshl_u32", hot<add_lshl>()},
             {"v_lshl_add_u64", hot<lshl_add_u64, address_sum>()},

             {"v_add_co_u32", carry_out<addc, top>()},
             {"v_sub_co_u32", carry_out<subb, 0>()},
             {"v_subrev_co_u32", carry_out<subbrev, 0>()},
             {"v_addc_co_u32", carry_in_and_out<addc, top>()},
             {"v_subb_co_u32", carry_in_and_out<subb, 0>()},
             {"v_subbrev_co_u32", carry_in_and_out<subbrev, 0>()},

             {"v_add_u16", exact<u16, add<u16>>()},
             {"v_sub_u16", exact<u16, sub<u16>>()},
             {"v_subrev_u16", exact<u16, subrev<u16>>()},
             {"v_add_i16", exact<i16, add<i16>>().keeping_rest()},
             {"v_sub_i16", exact<i16, sub<i16>>().keeping_rest()},

             {"v_pk_add_u16", packed_exact<u16, add<u16>>()},
             {"v_pk_add_i16", packed_exact<i16, add<i16>>()},
             {"v_pk_sub_u16", packed_exact<u16, sub<u16>>()},
             {"v_pk_sub_i16", packed_exact<i16, sub<i16>>()},
         }},
        {Work::multiply,
         {
             {"v_mul_lo_u32", hot<mul_lo>().slow()},
             {"v_mul_hi_u32", hot<mul_hi_u32, high_products<u32>>().slow()},
             {"v_mul_hi_i32", hot<mul_hi_i32, high_products<i32>>().slow()},
             {"v_mul_u32_u24", hot_exact<u32, mul24<u32>>()},
             {"v_mul_i32_i24", hot_exact<i32, mul24<i32>>()},
             {"v_mul_hi_u32_u24", of<mul_hi24<u32>>()},
             {"v_mul_hi_i32_i24", of<mul_hi24<i32>>()},
             {"v_mul_lo_u16", of<wrapped<u16, mul<u16>>>()},
             {"v_pk_mul_lo_u16", of<on_both<wrapped<u16, mul<u16>>>>()},
         }},
        {Work::multiply_add,
         {
             {"v_mad_u32_u24", hot_exact<u32, mad24<u32>>()},
             {"v_mad_i32_i24", hot_exact<i32, mad24<i32>>()},
             {"v_mad_u32_u16", exact<u32, mad<u16, u32>>()},
             {"v_mad_i32_i16", exact<i32, mad<i16, i32>>()},
             {"v_mad_u64_u32", clamping<mad_u64_clamped>(hot<mad_u64, wide_mad<u32>>()).slow()},
             {"v_mad_i64_i32", clamping<mad_i64_clamped>(hot<mad_i64, wide_mad<i32>>()).slow()},
             {"v_mad_u16", exact<u16, mad<u16>>().keeping_rest()},
             {"v_mad_i16", exact<i16, mad<i16>>().keeping_rest()},
             {"v_mad_legacy_u16", exact<u16, mad<u16>>()},
             {"v_mad_legacy_i16", exact<i16, mad<i16>>()},
             {"v_pk_mad_u16", packed_exact<u16, mad<u16>>()},
             {"v_pk_mad_i16", packed_exact<i16, mad<i16>>()},
         }},
    });
}

} // namespace ckit::sim::valu
