#include "profile/simulated.hpp"

#include "profile/layout/search.hpp"
#include "profile/lines.hpp"
#include "profile/merge.hpp"
#include "profile/resources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace ckit::profile {
namespace {

using report::value_of;

/// Every counter that the simulator gives, so that a kernel's 0 means "none" and absence means "not known".
Counters zeros() {
    constexpr std::string_view names =
        "SQ_WAVES SQ_INSTS SQ_INSTS_VALU SQ_INSTS_SALU SQ_INSTS_SMEM SQ_INSTS_BRANCH SQ_INSTS_MFMA SQ_INSTS_LDS "
        "SQ_INSTS_FLAT SQ_INSTS_VMEM SQ_INSTS_VMEM_RD SQ_INSTS_VMEM_WR SQ_INSTS_VALU_INT32 SQ_INSTS_VALU_INT64 "
        "SQ_INSTS_VALU_CVT SQ_VALU_MFMA_BUSY_CYCLES SQ_LDS_BANK_CONFLICT SQ_LDS_IDX_ACTIVE SQ_LDS_UNALIGNED_STALL "
        "TCP_TOTAL_CACHE_ACCESSES_sum TCP_TCC_READ_REQ_sum TCP_TCC_WRITE_REQ_sum TCP_TCC_ATOMIC_WITH_RET_REQ_sum "
        "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum SIM_BYTES_READ SIM_BYTES_WRITTEN SIM_SCRATCH_BYTES SIM_CACHE_LINES "
        "SIM_CACHE_LINES_NEEDED SIM_LDS_MISALIGNED SIM_VALU_ACTIVE_LANES";
    Counters counters;
    for (const std::string& name : split(names)) {
        counters[name] = 0;
    }
    const auto add_each = [&](std::string_view pattern, std::string_view firsts, std::string_view seconds) {
        for (const std::string& first : split(firsts)) {
            for (const std::string& second : split(seconds)) {
                counters[fmt::format(fmt::runtime(pattern), first, second)] = 0;
            }
        }
    };
    add_each("SQ_INSTS_VALU_{}_{}", "ADD MUL FMA TRANS", "F16 F32 F64");
    add_each("SQ_INSTS_VALU_{}_{}", "MFMA MFMA_MOPS", "F16 BF16 F32 F64 F8 I8");
    add_each("TA_{}_{}_WAVEFRONTS_sum", "FLAT BUFFER", "READ WRITE ATOMIC");
    return counters;
}

Location location_of(const report::KernelCounters& counted, const report::InstructionCounters& instruction) {
    std::vector<report::Frame> frames;
    frames.reserve(instruction.frames.size());
    for (const unsigned frame : instruction.frames) {
        frames.push_back(counted.frames.at(frame));
    }
    return own_location(frames);
}

std::string mnemonic_of(const std::string& instruction) {
    return instruction.substr(0, instruction.find(' '));
}

void note_lds_doubts(Kernel& kernel, const gpu::Target& target, const std::vector<LdsSite>& sites) {
    std::set<std::string> inferred;
    for (const Instruction& instruction : kernel.instructions) {
        const std::string mnemonic = mnemonic_of(instruction.text);
        const auto access = gpu::lds_access(mnemonic);
        const bool reaches_lds = instruction.counters.contains("SQ_LDS_IDX_ACTIVE");
        if (reaches_lds && (!access || gpu::lds_rule(target.arch, *access).evidence == gpu::Evidence::inferred)) {
            inferred.insert(mnemonic);
        } else if (!access && mnemonic.starts_with("ds_")) {
            kernel.notes.push_back(mnemonic + " counts in SQ_INSTS_LDS only: nobody has measured its cycles");
        }
    }
    if (!inferred.empty()) {
        kernel.notes.push_back(fmt::format("the bank rule for {} on {} is inferred, not measured",
                                           fmt::join(inferred, ", "), target.name));
    }
    if (value_of(kernel.counters, "SIM_LDS_MISALIGNED") > 0) {
        kernel.notes.emplace_back(
            "misaligned LDS accesses count as no conflict but stall: SQ_LDS_UNALIGNED_STALL is an "
            "estimate, and their tiles get no layout advice");
    }
    if (!sites.empty() && value_of(kernel.counters, "SQ_LDS_BANK_CONFLICT") > 0 && kernel.layouts.empty()) {
        kernel.notes.emplace_back("no padding or XOR swizzle that keeps vector accesses whole removes a tenth of the "
                                  "conflicts");
    }
}

/// CK accesses its vectors as one type. Other code leaves it to the compiler to see that elements are neighbours.
void note_split_vectors(Kernel& kernel, const report::KernelCounters& counted, const FoundLayout& layout) {
    const auto is_of_ck = [](const report::Frame& each) {
        return contains(each.file, "ck_tile/") || contains(each.file, "include/ck/");
    };
    if (layout.conflicts_if_split > layout.conflicts_after && std::ranges::none_of(counted.frames, is_of_ck)) {
        kernel.notes.push_back(fmt::format("the layout for LDS byte {} leaves up to {} conflicts if the compiler "
                                           "splits the vectors, as it does where it merged them from single elements: "
                                           "apply the formula once for each {} bytes, and access them as one vector",
                                           with_commas(layout.first_byte), with_commas(layout.conflicts_if_split),
                                           layout.vector_bytes));
    }
}

Kernel to_kernel(const report::KernelCounters& counted, const gpu::Target& target) {
    Kernel kernel{.name = counted.kernel.name,
                  .dispatches = counted.dispatches,
                  .counted_dispatches = counted.dispatches,
                  .counters = zeros(),
                  .resources = resources_of(counted.kernel)};
    kernel.resources->workgroup_size = counted.workgroup_size;
    kernel.resources->lds_bytes = counted.lds_bytes;
    kernel.counters["SQ_WAVES"] = static_cast<double>(counted.waves);

    std::vector<LdsSite> sites;
    for (const auto& [address, instruction] : counted.instructions) {
        const Location location = location_of(counted, instruction);
        kernel.instructions.push_back({location, address, instruction.text, instruction.counters});
        report::add(kernel.counters, instruction.counters);
        if (const auto access = gpu::lds_access(mnemonic_of(instruction.text))) {
            const auto rule_of = [&](gpu::LdsAccess each) {
                return gpu::lds_rule(target.arch, each, counted.kernel.wavefront_size);
            };
            sites.push_back({location, instruction.text, rule_of(*access), instruction.lds_patterns,
                             value_of(instruction.counters, "SQ_LDS_BANK_CONFLICT"), rule_of({})});
        }
    }
    for (const FoundLayout& layout :
         search_layouts(sites, target.lds_bytes - std::min(counted.lds_bytes, target.lds_bytes))) {
        kernel.layouts.push_back(layout);
        note_split_vectors(kernel, counted, layout);
    }
    kernel.worst_access = worst_access(sites);
    note_lds_doubts(kernel, target, sites);
    const bool fills_lds_directly = std::ranges::any_of(kernel.instructions, [](const Instruction& each) {
        return each.counters.contains("SQ_LDS_IDX_ACTIVE") && !each.text.starts_with("ds_");
    });
    if (fills_lds_directly && !kernel.layouts.empty()) {
        kernel.notes.emplace_back("the layout search replays ds_ instructions only; a load direct to LDS writes its "
                                  "lanes side by side, so apply a swizzle to its global addresses");
    }
    return kernel;
}

} // namespace

Profile simulated_profile(const std::vector<report::KernelCounters>& counted, const std::string& target) {
    Profile kernels{.device = {target}};
    for (const report::KernelCounters& each : counted) {
        kernels.kernels.push_back(to_kernel(each, gpu::target(target)));
    }
    Profile profile{.source = Source::simulated};
    add_process(profile, std::move(kernels));
    return profile;
}

} // namespace ckit::profile
