#include "report/kernel.hpp"

namespace ckit::report {

CKIT_DEFINE_JSON(Kernel, name, symbol, target, sgprs, vgprs, agprs, total_vgprs, sgpr_spills, vgpr_spills,
                 scratch_bytes, lds_bytes, workgroup_size, wavefront_size, kernarg_bytes, dynamic_stack, address,
                 code_bytes)
CKIT_DEFINE_JSON(Instruction, address, size, text, branch_target, frames)
CKIT_DEFINE_JSON(Listing, kernel, instructions, frames)

std::vector<Frame> Listing::frames_of(const Instruction& instruction) const {
    std::vector<Frame> chain;
    chain.reserve(instruction.frames.size());
    for (const unsigned index : instruction.frames) {
        chain.push_back(frames.at(index));
    }
    return chain;
}

} // namespace ckit::report
