// Whole registers of f16, in the low bits of their lanes, to f32 and back.
#pragma once

#include "sim/formats.hpp"
#include "sim/wave.hpp"

namespace ckit::sim::valu {

/// Exact: a signalling NaN stays one. `to` may be `from`.
void widen_halves(const Lanes& from, Lanes& to);

/// With Overflow::saturate, as MODE.FP16_OVFL asks, only an infinity gives an infinity.
void narrow_halves(Lanes& lanes, Rounding rounding, Overflow overflow);

} // namespace ckit::sim::valu
