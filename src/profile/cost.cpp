#include "profile/cost.hpp"

namespace ckit::profile {

using report::value_of;

double cost_of(const Counters& counters) {
    if (counters.contains("ATT_LATENCY")) {
        return value_of(counters, "ATT_LATENCY");
    }
    const double lds = std::max(value_of(counters, "SQ_LDS_IDX_ACTIVE"), value_of(counters, "SQ_LDS_BANK_CONFLICT"));
    return value_of(counters, "SQ_INSTS") + value_of(counters, "SQ_VALU_MFMA_BUSY_CYCLES") / 4 + lds +
           value_of(counters, "TCP_TOTAL_CACHE_ACCESSES_sum");
}

void keep_costliest_instructions(Profile& profile, std::size_t count) {
    for (Kernel& kernel : profile.kernels) {
        std::vector<Instruction> kept;
        for (const Instruction* instruction : costliest_of(kernel.instructions, count)) {
            kept.push_back(*instruction);
        }
        kernel.instructions = std::move(kept);
    }
}

} // namespace ckit::profile
