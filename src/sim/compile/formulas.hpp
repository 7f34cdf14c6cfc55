// The integer instructions that can be compiled. Floats stay with their handlers: which of two NaNs comes out would
// depend on the compiler, and so on when a kernel got hot.
#pragma once

#include "sim/compile/simd_value.hpp"
#include "sim/valu/plan.hpp"

#include <functional>
#include <span>

namespace ckit::sim::compile {

/// From the sources of a valu::Frame to its results, in their order.
using Formula = std::function<std::vector<Simd>(std::span<const Simd>)>;

/// Null unless the instruction has a formula and no modifiers.
const Formula* formula_of(const Instruction& instruction, gpu::Generation generation);

/// CDNA's names. A test holds each of these to its handler.
std::vector<std::string> compiled_mnemonics();

} // namespace ckit::sim::compile
