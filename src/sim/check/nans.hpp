// What a NaN looks like. Every format but fp8 has its exponent and quiet bit in one 16-bit half, and that is tagged.
#pragma once

#include "sim/check/facts.hpp"
#include "sim/wave.hpp"

namespace ckit::sim::check {

/// 0xffff for each half of the word that is the top of a NaN. For f64, the word is the upper one. Without a type, as
/// after a move or a shift, it is whatever could be one.
constexpr std::uint32_t nan_halves(FloatType type, std::uint32_t word) {
    if (type == FloatType::f32 || type == FloatType::f64) {
        const std::int32_t infinity = type == FloatType::f32 ? 0x7f80'0000 : 0x7ff0'0000;
        return static_cast<std::int32_t>(word & 0x7fff'ffff) > infinity ? 0xffff'0000 : 0;
    }
    const std::uint32_t past_infinity = type == FloatType::bf16 ? 0x007f'007f : 0x03ff'03ff;
    const std::uint32_t carries = ((word & 0x7fff'7fff) + past_infinity) & 0x8000'8000;
    return (carries - (carries >> 15)) | carries;
}

/// Whether any lane of the result of a float instruction, active or not, is a NaN.
bool has_nan(const Wave& wave, const Facts& facts);

/// "v_sub_f32 makes a NaN of v1 = -inf, v2 = -inf". `old_result` is what the result's first registers held before.
std::string tell_making(const Wave& wave, const Facts& facts, unsigned lane, std::span<const Lanes> old_result);

} // namespace ckit::sim::check
