// The floating-point formats narrower than f32, and the conversions between them and f32.
//
// One description and one pair of functions serve all formats. The functions use selects and no branches on the
// value, so that a loop over lanes with a constant format compiles to SIMD code, and they do not depend on the
// rounding or denormal mode of the CPU.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace ckit::sim {

/// How a format spends codes on values that are not finite.
enum class Specials {
    ieee,     ///< the top exponent holds infinities and NaNs
    nan_only, ///< all ones is NaN, and there is no infinity
    fnuz,     ///< the code of -0 is the only NaN, and there is no infinity
    none,
};

struct FloatFormat {
    uint32_t exponent_bits;
    uint32_t mantissa_bits;
    uint32_t bias;
    Specials specials;

    constexpr uint32_t width() const { return 1 + exponent_bits + mantissa_bits; }
    constexpr uint32_t sign_bit() const { return 1U << (width() - 1); }

    /// The code of the largest finite value.
    constexpr uint32_t largest() const {
        const uint32_t reserved = specials == Specials::ieee ? 1U << mantissa_bits : specials == Specials::nan_only;
        return sign_bit() - 1 - reserved;
    }
};

namespace formats {
inline constexpr FloatFormat f16{5, 10, 15, Specials::ieee};
inline constexpr FloatFormat bf16{8, 7, 127, Specials::ieee};
inline constexpr FloatFormat fp8_ocp{4, 3, 7, Specials::nan_only}; // gfx950
inline constexpr FloatFormat bf8_ocp{5, 2, 15, Specials::ieee};    // gfx950
inline constexpr FloatFormat fp8_fnuz{4, 3, 8, Specials::fnuz};    // gfx942
inline constexpr FloatFormat bf8_fnuz{5, 2, 16, Specials::fnuz};   // gfx942
inline constexpr FloatFormat fp6{2, 3, 1, Specials::none};
inline constexpr FloatFormat bf6{3, 2, 3, Specials::none};
inline constexpr FloatFormat fp4{2, 1, 1, Specials::none};
} // namespace formats

/// In the order of the MODE register's rounding fields.
enum class Rounding { nearest_even, up, down, toward_zero };

/// What a value too large for the format becomes: infinity (NaN where there is none), or the largest finite value.
/// A format without specials always saturates.
enum class Overflow { special, saturate };

namespace f32_bits {
inline constexpr uint32_t sign = 0x8000'0000;
inline constexpr uint32_t infinity = 0x7f80'0000;
inline constexpr uint32_t quiet = 0x0040'0000;
inline constexpr uint32_t mantissa = 0x007f'ffff;
inline constexpr uint32_t default_nan = sign | infinity | quiet;
} // namespace f32_bits

/// The value of the code in the low bits of `code`; higher bits are ignored. It is always exact.
[[gnu::always_inline]] constexpr float decode(FloatFormat format, uint32_t code) {
    if (format.exponent_bits == 8) {
        return std::bit_cast<float>(code << (32 - format.width()));
    }
    const uint32_t sign = (code << (32 - format.width())) & f32_bits::sign;
    const uint32_t magnitude = code & (format.sign_bit() - 1);
    const uint32_t aligned = magnitude << (23 - format.mantissa_bits);

    const auto smallest = std::bit_cast<float>((128 - format.bias - format.mantissa_bits) << 23);
    const auto subnormal = std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * smallest);
    const uint32_t normal = aligned + ((127 - format.bias) << 23);
    const uint32_t finite = sign | (magnitude >> format.mantissa_bits == 0 ? subnormal : normal);

    const bool special = format.specials == Specials::fnuz ? finite == f32_bits::sign : magnitude > format.largest();
    const uint32_t other =
        format.specials == Specials::ieee ? sign | f32_bits::infinity | aligned : f32_bits::default_nan;
    return std::bit_cast<float>(special ? other : finite);
}

/// The power of two that an E8M0 scale stands for; 255 is NaN.
constexpr float decode_e8m0(uint32_t code) {
    code &= 0xff;
    return std::bit_cast<float>(code << 23 | (code == 0 || code == 0xff ? f32_bits::quiet : 0));
}

namespace detail {

/// An f32 magnitude as a format sees it: its code is `base + (significand >> (23 - mantissa_bits + denormalise))`.
struct Aligned {
    uint32_t base;
    uint32_t significand;
    uint32_t denormalise;
};

[[gnu::always_inline]] constexpr Aligned align(FloatFormat format, uint32_t bits) {
    const auto field = static_cast<int32_t>(bits >> 23 & 0xff);
    const int32_t exponent = std::max(field, 1) - 127 + static_cast<int32_t>(format.bias);
    return {.base = static_cast<uint32_t>(std::max(exponent, 1) - 1) << format.mantissa_bits,
            .significand = (bits & f32_bits::mantissa) | (field == 0 ? 0 : 1U << 23),
            .denormalise = static_cast<uint32_t>(std::min(std::max(1 - exponent, 0), 25))};
}

/// Adds the sign to a rounded magnitude, and gives NaNs and magnitudes past the largest their codes.
[[gnu::always_inline]] constexpr uint32_t finish(FloatFormat format, uint32_t bits, uint32_t magnitude, Overflow rule) {
    const uint32_t sign = (bits >> (32 - format.width())) & format.sign_bit();
    const bool is_nan = (bits & ~f32_bits::sign) > f32_bits::infinity;
    const bool saturate = rule == Overflow::saturate || format.specials == Specials::none;
    const uint32_t code = sign | std::min(magnitude, format.largest() + (saturate ? 0 : 1));
    switch (format.specials) {
    case Specials::ieee: {
        const uint32_t payload = ((bits | f32_bits::quiet) & f32_bits::mantissa) >> (23 - format.mantissa_bits);
        return is_nan ? sign | (format.largest() + 1) | payload : code;
    }
    case Specials::nan_only:
        return is_nan ? sign | (format.largest() + 1) : code;
    case Specials::fnuz:
        return is_nan ? format.sign_bit() : (magnitude == 0 ? 0 : code);
    case Specials::none:
        break;
    }
    return code;
}

} // namespace detail

/// The code of `value`. An infinity counts as an overflow, and so does a NaN in a format without specials.
[[gnu::always_inline]] constexpr uint32_t encode(FloatFormat format, float value, Overflow overflow = Overflow::special,
                                                 Rounding rounding = Rounding::nearest_even) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const auto [base, significand, denormalise] = detail::align(format, bits);
    const uint32_t shift = std::min(23 - format.mantissa_bits + denormalise, 25U);
    const uint32_t dropped = (1U << shift) - 1;

    const bool nearest = rounding == Rounding::nearest_even;
    const bool away = rounding == (bits & f32_bits::sign ? Rounding::down : Rounding::up);
    const uint32_t increment = nearest ? (dropped >> 1) + (significand >> shift & 1) : (away ? dropped : 0);
    const uint32_t magnitude = base + ((significand + increment) >> shift);

    // Rounding toward zero never leaves the finite values.
    const bool stays_finite = !nearest && !away && (bits & f32_bits::infinity) != f32_bits::infinity;
    return detail::finish(format, bits, magnitude, stays_finite ? Overflow::saturate : overflow);
}

/// Stochastic rounding: the top bits of `random` are added below the last place, and the sum is truncated. A value
/// that becomes subnormal first loses what is shifted past the `source_mantissa_bits` of the type that it came from.
[[gnu::always_inline]] constexpr uint32_t encode_stochastic(FloatFormat format, float value, uint32_t random,
                                                            Overflow overflow = Overflow::special,
                                                            uint32_t source_mantissa_bits = 23) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const auto [base, significand, denormalise] = detail::align(format, bits);
    const uint32_t kept = (significand >> denormalise) & (~0U << (23 - source_mantissa_bits));
    const uint32_t sum = kept + (random >> (9 + format.mantissa_bits));
    return detail::finish(format, bits, base + (sum >> (23 - format.mantissa_bits)), overflow);
}

} // namespace ckit::sim
