// Small pieces of arithmetic that several families of instructions use. None of them branches on a value.
#pragma once

#include "sim/formats.hpp"
#include "sim/simd.hpp"

#include <cmath>
#include <limits>
#include <type_traits>

namespace ckit::sim::valu {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

template <typename T>
using Limits = std::numeric_limits<T>;

/// The layout of float or double.
template <typename T>
struct Ieee {
    using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
    static constexpr int mantissa_bits = Limits<T>::digits - 1;
    static constexpr int bias = Limits<T>::max_exponent - 1;
    static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    static constexpr Bits infinity = Bits{2 * bias + 1} << mantissa_bits;
    static constexpr Bits quiet = Bits{1} << (mantissa_bits - 1);
    static constexpr T default_nan = std::bit_cast<T>(sign | infinity | quiet);
};

template <typename T>
CKIT_INLINE auto bits_of(T value) {
    return std::bit_cast<typename Ieee<T>::Bits>(value);
}

/// The biased exponent field.
template <typename T>
CKIT_INLINE int exponent_of(T value) {
    return static_cast<int>((bits_of(value) & Ieee<T>::infinity) >> Ieee<T>::mantissa_bits);
}

/// For the exponents of normal numbers.
template <typename T>
CKIT_INLINE constexpr T power_of_two(int exponent) {
    return std::bit_cast<T>(static_cast<typename Ieee<T>::Bits>(exponent + Ieee<T>::bias) << Ieee<T>::mantissa_bits);
}

template <typename T>
CKIT_INLINE bool is_signalling(T value) {
    return std::isnan(value) && (bits_of(value) & Ieee<T>::quiet) == 0;
}

template <typename T>
CKIT_INLINE T quieted(T value) {
    return std::bit_cast<T>(bits_of(value) | (std::isnan(value) ? Ieee<T>::quiet : 0));
}

/// A denormal becomes the zero of its sign.
template <typename T>
CKIT_INLINE T flushed(T value) {
    const auto bits = bits_of(value);
    return std::bit_cast<T>((bits & Ieee<T>::infinity) == 0 ? bits & Ieee<T>::sign : bits);
}

/// The same for an f16 that is held in a float.
CKIT_INLINE float flushed_f16(float value) {
    return std::abs(value) < power_of_two<float>(-14) ? std::copysign(0.0F, value) : value;
}

template <typename T>
CKIT_INLINE T saturate(i64 value) {
    return static_cast<T>(std::min<i64>(std::max<i64>(value, Limits<T>::min()), Limits<T>::max()));
}

/// Toward zero and saturating; a NaN gives 0.
template <typename Integer, typename Float>
CKIT_INLINE Integer to_integer(Float value) {
    constexpr auto lowest = static_cast<Float>(Limits<Integer>::min());
    constexpr auto beyond = power_of_two<Float>(Limits<Integer>::digits);
    const Float in_range = value < beyond ? std::max(value, lowest) : 0;
    return value >= beyond ? Limits<Integer>::max() : static_cast<Integer>(in_range);
}

/// Element `index` of a dword of `bits`-wide integers, extended as T's signedness asks.
template <typename T, unsigned bits>
CKIT_INLINE T element(u32 packed, unsigned index) {
    return static_cast<T>(packed << (32 - bits * (index + 1))) >> (32 - bits);
}

CKIT_INLINE u32 low_dword(u64 value) {
    return static_cast<u32>(value);
}

CKIT_INLINE u32 high_dword(u64 value) {
    return static_cast<u32>(value >> 32);
}

CKIT_INLINE u64 join_dwords(u32 low, u32 high) {
    return u64{high} << 32 | low;
}

/// v_prng_b32, which also makes the random bits of each further value of a stochastic conversion.
CKIT_INLINE u32 next_random(u32 state) {
    return state << 1 ^ (state >> 31 != 0 ? 197 : 0);
}

} // namespace ckit::sim::valu
