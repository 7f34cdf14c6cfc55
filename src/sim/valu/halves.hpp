// Whole registers of f16, in the low bits of their lanes, to f32 and back. `to` may be `from`.
#pragma once

#include "sim/formats.hpp"
#include "sim/wave.hpp"

namespace ckit::sim::valu {

/// Exact: a signalling NaN stays one.
void widen_halves(const Lanes& from, Lanes& to);

/// With Overflow::saturate, as MODE.FP16_OVFL asks, only an infinity gives an infinity.
void narrow_halves(const Lanes& from, Lanes& to, Rounding rounding, Overflow overflow);

} // namespace ckit::sim::valu
