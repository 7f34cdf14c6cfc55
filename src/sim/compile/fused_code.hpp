// A copy of a kernel's code for waves that no observer watches. Neighbouring integer instructions are one instruction
// in it, scalar ones that do not depend on them go first, and waits are left out. It computes the same bits, and
// jumps and yields at the same places.
#pragma once

#include "sim/compile/machine_code.hpp"

#include <bitset>
#include <map>

namespace ckit::sim::compile {

class FusedCode {
public:
    /// `code` must outlive this.
    FusedCode(std::span<const Instruction> code, gpu::Generation generation);

    std::size_t fused_instructions() const;

    /// Makes the machine code, which takes long. Gives the first instruction, or null if it cannot.
    const Instruction* compile();

private:
    using Scalars = std::bitset<sreg::count>;

    void add_to_group(const Instruction& instruction, const Formula& formula);
    bool may_pass_group(const Instruction& instruction) const;
    void close_group();

    std::vector<Instruction> code_;
    std::map<const void*, std::size_t> targets_; ///< of jumps: their places in `code_`, by the original instruction
    std::vector<Group> groups_;

    Group open_;
    Scalars read_;  ///< by the open group
    Scalars masks_; ///< that it writes
};

} // namespace ckit::sim::compile
