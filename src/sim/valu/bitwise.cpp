// Moves, logic, shifts and bit fields.
#include "sim/valu/lanewise.hpp"

#include <functional>

#if CKIT_HAS_AVX2
#include <immintrin.h>
#endif

namespace ckit::sim::valu {
namespace {

template <typename T>
T mov(T a) {
    return a;
}

/// The loop of `mov` is so short that the compiler unrolls it whole, and then dares not vectorize it.
CKIT_INLINE bool copy(const Frame& frame) {
    using Half = u32 __attribute__((vector_size(sizeof(Lanes) / 2), aligned(alignof(Lanes))));
    each_half(frame.is_wide, [&](unsigned first) __attribute__((always_inline)) {
        reinterpret_cast<Half&>((*frame.results[0])[first]) = reinterpret_cast<const Half&>((*frame.sources[0])[first]);
    });
    return true;
}

/// op_sel has already chosen which dword of each source is its low one.
Two<u32> pk_mov(Two<u32> a, Two<u32> b) {
    return {a.low, b.low};
}

u32 pack(u16 a, u16 b) {
    return u32{b} << 16 | a;
}

template <typename T>
T cndmask(T a, T b, bool condition) {
    return condition ? b : a;
}

/// Most conditions test a bound, and come out the same in all lanes.
CKIT_INLINE void select(Wave& wave, const Instruction& instruction) {
    const LaneMask condition = wave.read_mask(instruction.sources[2]);
    std::array<Lanes, 2> spare;
    Lanes& result = wave.vector[instruction.result.value];
    const auto source = [&](unsigned number) -> const Lanes& {
        return fetch<1>(wave, instruction.sources[number], 0, wave.is_wide(), spare[number]);
    };
    if ((condition == 0 || condition == wave.lanes) && wave.is_whole()) {
        transform(source(condition & 1), result, std::identity());
        return;
    }
    Lanes chosen = source(0);
    merge(chosen, source(1), condition);
    merge(result, chosen, wave.exec());
}

// Logic

template <typename T>
T bit_not(T a) {
    return ~a;
}

template <typename T>
T bit_and(T a, T b) {
    return a & b;
}

template <typename T>
T bit_or(T a, T b) {
    return a | b;
}

template <typename T>
T bit_xor(T a, T b) {
    return a ^ b;
}

u32 xnor(u32 a, u32 b) {
    return ~(a ^ b);
}

u32 or3(u32 a, u32 b, u32 c) {
    return a | b | c;
}

u32 xor3(u32 a, u32 b, u32 c) {
    return a ^ b ^ c;
}

u32 and_or(u32 a, u32 b, u32 c) {
    return (a & b) | c;
}

u32 bfi(u32 mask, u32 ones, u32 zeros) {
    return (mask & ones) | (~mask & zeros);
}

/// Bit 4a + 2b + c of the truth table is the result for those three bits.
template <typename T>
CKIT_INLINE T bitop3(T a, T b, T c, Context context) {
    const auto entry = [&](unsigned index) { return 0 - (context.immediate >> index & 1); };
    const auto by_c = [&](unsigned first) { return bfi(c, entry(first + 1), entry(first)); };
    return bfi(a, bfi(b, by_c(6), by_c(4)), bfi(b, by_c(2), by_c(0)));
}

void read_truth_table(Operation& operation, Modifiers& modifiers, Instruction& /*instruction*/) {
    operation.immediate = modifiers.omod << 6 | modifiers.abs << 3 | modifiers.neg;
    modifiers = {.op_sel = modifiers.op_sel};
}

// Shifts

template <typename T>
using ShiftCount = std::conditional_t<sizeof(T) == 2, u16, u32>;

template <typename T>
T lshlrev(ShiftCount<T> shift, T a) {
    return a << shift % (8U * unsigned{sizeof(T)});
}

/// Arithmetic for a signed T.
template <typename T>
T shrrev(ShiftCount<T> shift, T a) {
    return a >> shift % (8U * unsigned{sizeof(T)});
}

u32 lshl_or(u32 a, u32 shift, u32 c) {
    return a << shift % 32 | c;
}

u32 alignbit(u32 high, u32 low, u32 shift) {
    return low >> shift % 32 | high << 1 << (31 - shift % 32);
}

u32 alignbyte(u32 high, u32 low, u32 bytes) {
    return alignbit(high, low, 8 * bytes);
}

/// Addresses go through this. In dwords it takes half the SIMD operations.
u64 lshlrev_b64(u32 shift, u64 a) {
    const u32 low = low_dword(a) << shift % 32;
    const u32 high = high_dword(a) << shift % 32 | low_dword(a) >> 1 >> (31 - shift % 32);
    const bool is_past_a_dword = (shift & 32) != 0;
    return join_dwords(is_past_a_dword ? 0 : low, is_past_a_dword ? low : high);
}

/// An index becomes a byte offset by a shift that is known when the handler is compiled, which saves most of the work.
template <unsigned shift>
u64 shifted_by(u32 /*shift*/, u64 a) {
    return lshlrev_b64(shift, a);
}

CKIT_INLINE bool index_to_bytes(const Frame& frame) {
    return is_constant(frame, 0, 2)   ? in_usual_modes<shifted_by<2>>(frame)
           : is_constant(frame, 0, 1) ? in_usual_modes<shifted_by<1>>(frame)
                                      : in_usual_modes<lshlrev_b64>(frame);
}

template <typename Byte>
u16 ashr_pk(i32 a, i32 b, u32 shift) {
    const u8 low = saturate<Byte>(a >> shift % 32);
    const u8 high = saturate<Byte>(b >> shift % 32);
    return high << 8 | low;
}

// Fields and counts

u32 bfm(u32 bits, u32 offset) {
    return ((1U << bits % 32) - 1) << offset % 32;
}

u32 bfe_u32(u32 a, u32 offset, u32 bits) {
    return a >> offset % 32 & bfm(bits, 0);
}

u32 bfe_i32(i32 a, u32 offset, u32 bits) {
    const u32 sign = 1U << bits % 32 >> 1;
    return ((a >> offset % 32 & bfm(bits, 0)) ^ sign) - sign;
}

u32 bfrev(u32 a) {
    a = bfi(0x5555'5555, a >> 1, a << 1);
    a = bfi(0x3333'3333, a >> 2, a << 2);
    a = bfi(0x0f0f'0f0f, a >> 4, a << 4);
    return __builtin_bswap32(a);
}

u32 bcnt(u32 a, u32 sum) {
    return sum + std::popcount(a);
}

/// Counts the bits of lower lanes in the half of a lane mask that starts at `first_lane`.
template <u32 first_lane>
u32 mbcnt(u32 mask, u32 sum, Context context) {
    const u32 lower = std::max(context.lane, first_lane) - first_lane;
    return bcnt(lower >= 32 ? mask : mask & bfm(lower, 0), sum);
}

i32 ffbh_u32(u32 a) {
    return a == 0 ? -1 : std::countl_zero(a);
}

i32 ffbh_i32(i32 a) {
    return ffbh_u32(a ^ (a >> 31));
}

i32 ffbl(u32 a) {
    return a == 0 ? -1 : std::countr_zero(a);
}

/// 0 to 7 pick a byte, 8 to 11 the sign of a word, 12 is zeros and the rest are ones.
CKIT_INLINE u32 permuted_byte(u32 high, u32 low, u32 selector) {
    const u32 byte = ((selector & 4) != 0 ? high : low) >> (8 * (selector % 4));
    const u32 sign = static_cast<i32>(((selector & 2) != 0 ? high : low) << (16 * (~selector & 1))) >> 31;
    const u32 fixed = selector == 12 ? 0 : 0xff;
    return (selector < 8 ? byte : selector < 12 ? sign : fixed) & 0xff;
}

CKIT_INLINE u32 perm(u32 high, u32 low, u32 selectors) {
    return permuted_byte(high, low, selectors & 0xff) | permuted_byte(high, low, selectors >> 8 & 0xff) << 8 |
           permuted_byte(high, low, selectors >> 16 & 0xff) << 16 | permuted_byte(high, low, selectors >> 24) << 24;
}

#if CKIT_HAS_AVX2
/// Selectors that only pick bytes or zeros, as in every transpose, are two byte shuffles.
CKIT_AVX2 bool shuffle_bytes(const Frame& frame) {
    const auto* high = reinterpret_cast<const __m256i*>(frame.sources[0]);
    const auto* low = reinterpret_cast<const __m256i*>(frame.sources[1]);
    const auto* selectors = reinterpret_cast<const __m256i*>(frame.sources[2]);
    auto* result = reinterpret_cast<__m256i*>(frame.results[0]);
    const __m256i picks_zero = _mm256_set1_epi8(12);
    __m256i others = _mm256_setzero_si256();
    const unsigned eights = frame.is_wide ? 8 : 4;
    for (unsigned at = 0; at < eights; ++at) {
        others |= ~_mm256_cmpeq_epi8(selectors[at], picks_zero) & selectors[at];
    }
    if (_mm256_testz_si256(others, _mm256_set1_epi8(~7)) == 0) {
        return false;
    }
    const __m256i own_dword = _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x0404'0404, 0x0808'0808, 0x0c0c'0c0c));
    for (unsigned at = 0; at < eights; ++at) {
        const __m256i places =
            (selectors[at] & _mm256_set1_epi8(3)) | own_dword | _mm256_cmpeq_epi8(selectors[at], picks_zero);
        result[at] = _mm256_blendv_epi8(_mm256_shuffle_epi8(low[at], places), _mm256_shuffle_epi8(high[at], places),
                                        _mm256_slli_epi32(selectors[at], 5));
    }
    return true;
}

constexpr Body perm_body = shuffle_bytes;
#else
constexpr Body perm_body = in_usual_modes<perm>;
#endif

} // namespace

Rows bitwise_rows() {
    return {
        {"v_mov_b16", of<mov<u16>>()},
        {"v_mov_b32", hot<mov<u32>, copy>()},
        {"v_mov_b64", hot<mov<u64>>()},
        {"v_pk_mov_b32", hot<pk_mov>()},
        {"v_accvgpr_read_b32", hot<mov<u32>, copy>()},
        {"v_accvgpr_write_b32", hot<mov<u32>, copy>()},
        {"v_accvgpr_mov_b32", hot<mov<u32>, copy>()},
        {"v_pack_b32_f16", hot<pack>().taking({{Kind::f16_bits}, {Kind::f16_bits}})},
        {"v_cndmask_b16", of<cndmask<u16>>()},
        {"v_cndmask_b32", of<cndmask<u32>>().handled_by(widest_simd<select>())},

        {"v_not_b16", of<bit_not<u16>>()},
        {"v_and_b16", of<bit_and<u16>>()},
        {"v_or_b16", of<bit_or<u16>>()},
        {"v_xor_b16", of<bit_xor<u16>>()},
        {"v_not_b32", hot<bit_not<u32>>()},
        {"v_and_b32", hot<bit_and<u32>>()},
        {"v_or_b32", hot<bit_or<u32>>()},
        {"v_xor_b32", hot<bit_xor<u32>>()},
        {"v_xnor_b32", of<xnor>()},
        {"v_or3_b32", hot<or3>()},
        {"v_xor3_b32", hot<xor3>()},
        {"v_and_or_b32", hot<and_or>()},
        {"v_bfi_b32", hot<bfi>()},
        {"v_bitop3_b32", hot<bitop3<u32>>().adjusted(read_truth_table)},
        {"v_bitop3_b16", of<bitop3<u16>>().adjusted(read_truth_table).keeping_rest()},
        {"v_prng_b32", of<next_random>()},

        {"v_lshlrev_b16", of<lshlrev<u16>>()},
        {"v_lshrrev_b16", of<shrrev<u16>>()},
        {"v_ashrrev_i16", of<shrrev<i16>>()},
        {"v_pk_lshlrev_b16", of<on_both<lshlrev<u16>>>()},
        {"v_pk_lshrrev_b16", of<on_both<shrrev<u16>>>()},
        {"v_pk_ashrrev_i16", of<on_both<shrrev<i16>>>()},
        {"v_lshlrev_b32", hot<lshlrev<u32>>()},
        {"v_lshrrev_b32", hot<shrrev<u32>>()},
        {"v_ashrrev_i32", hot<shrrev<i32>>()},
        {"v_lshlrev_b64", hot<lshlrev_b64, index_to_bytes>()},
        {"v_lshrrev_b64", of<shrrev<u64>>()},
        {"v_ashrrev_i64", of<shrrev<i64>>()},
        {"v_lshl_or_b32", hot<lshl_or>()},
        {"v_alignbit_b32", hot<alignbit>()},
        {"v_alignbyte_b32", of<alignbyte>()},
        {"v_ashr_pk_i8_i32", of<ashr_pk<i8>>().keeping_rest()},
        {"v_ashr_pk_u8_i32", of<ashr_pk<u8>>().keeping_rest()},

        {"v_bfm_b32", of<bfm>()},
        {"v_bfe_u32", hot<bfe_u32>()},
        {"v_bfe_i32", hot<bfe_i32>()},
        {"v_bfrev_b32", of<bfrev>()},
        {"v_bcnt_u32_b32", of<bcnt>()},
        {"v_mbcnt_lo_u32_b32", of<mbcnt<0>>()},
        {"v_mbcnt_hi_u32_b32", of<mbcnt<32>>()},
        {"v_ffbh_u32", of<ffbh_u32>()},
        {"v_ffbh_i32", of<ffbh_i32>()},
        {"v_ffbl_b32", of<ffbl>()},
        {"v_perm_b32", hot<perm, perm_body>()},
    };
}

} // namespace ckit::sim::valu
