// LLVM's software floating point, as the reference for the simulator's conversions and arithmetic.
#pragma once

#include "sim/formats.hpp"

#include <llvm/ADT/APFloat.h>

#include <array>

namespace ckit::sim::reference {

using llvm::APFloat;
using Semantics = llvm::fltSemantics;

/// In the order of Rounding.
inline constexpr std::array roundings{APFloat::rmNearestTiesToEven, APFloat::rmTowardPositive,
                                      APFloat::rmTowardNegative, APFloat::rmTowardZero};

inline APFloat from_bits(const Semantics& semantics, std::uint64_t bits) {
    return {semantics, llvm::APInt(APFloat::getSizeInBits(semantics), bits)};
}

inline std::uint64_t to_bits(const APFloat& value) {
    return value.bitcastToAPInt().getZExtValue();
}

inline APFloat converted(APFloat value, const Semantics& to, Rounding rounding = Rounding::nearest_even) {
    bool inexact = false;
    value.convert(to, roundings[static_cast<unsigned>(rounding)], &inexact);
    return value;
}

inline float to_float(const Semantics& semantics, std::uint64_t bits) {
    return converted(from_bits(semantics, bits), APFloat::IEEEsingle()).convertToFloat();
}

/// The same bits, or both NaN.
inline bool matches(const APFloat& expected, std::uint64_t bits) {
    return expected.isNaN() ? from_bits(expected.getSemantics(), bits).isNaN() : to_bits(expected) == bits;
}

} // namespace ckit::sim::reference
