// Makes one handler of several integer instructions, with LLVM. Values that pass between them stay in the CPU's
// registers, and a carry that nothing reads is not computed.
#pragma once

#include "sim/compile/formulas.hpp"

namespace ckit::sim::compile {

/// Instructions with formulas. None reads a lane mask of another as anything but that same mask.
struct Group {
    std::vector<const Instruction*> instructions;
    std::vector<const Formula*> formulas;
};

/// A handler for each group, which leaves a wave with inactive lanes to Instruction::general. They are never freed.
/// Empty where the system forbids making code.
std::vector<Handler> make_handlers(std::span<const Group> groups);

} // namespace ckit::sim::compile
