// The scale of gfx950's v_cvt_scalef32 instructions: an f32 of which only the exponent counts, as an E8M0 number.
// Widening multiplies by it and narrowing divides.
#pragma once

#include "sim/valu/numbers.hpp"

namespace ckit::sim::valu {

CKIT_INLINE float scaled_up(float value, u32 scale) {
    return value * decode_e8m0(scale >> 23);
}

/// A NaN scale gives a NaN of the value's sign, which decides how fp4 and fp6 saturate.
CKIT_INLINE float scaled_down(float value, u32 scale) {
    // The reciprocal is an E8M0 number too, and 254 - 255 wraps around to the NaN.
    return std::copysign(value * decode_e8m0(254 - (scale >> 23 & 0xff)), value);
}

} // namespace ckit::sim::valu
