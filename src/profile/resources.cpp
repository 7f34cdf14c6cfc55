#include "profile/resources.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <set>

namespace ckit::profile {
namespace {

/// A register count is no advice where the accumulators, and the operands beside them, do not fit into it.
std::string how_to_gain_a_wave(const gpu::Occupancy& occupancy, const Resources& resources,
                               std::optional<unsigned> accumulators) {
    constexpr unsigned least_beside_accumulators = 16;
    const gpu::ResourceLimit& registers = occupancy.limits.front();
    std::string advice = gpu::advice_to_gain_a_wave(occupancy);
    if (advice.empty() || !registers.to_gain_a_wave) {
        return advice;
    }
    const unsigned allowed = *registers.to_gain_a_wave;
    const unsigned held = accumulators.value_or(resources.agprs);
    if (held != 0 && held + least_beside_accumulators > allowed) {
        return fmt::format("give each wave a smaller tile: {} {} registers, and a wave may have {} for one more to fit",
                           accumulators ? "its accumulators pass through" : "its AGPRs are", held, allowed);
    }
    if (accumulators || registers.used <= 128) {
        return advice;
    }
    // Without a run nothing tells how many VGPRs are accumulators too.
    if (held != 0 && 4 * allowed < 3 * registers.used) {
        return fmt::format("give each wave a smaller tile: it has {} registers, of which {} are AGPRs, and may have {} "
                           "for one more to fit",
                           registers.used, held, allowed);
    }
    return advice + ", which takes a smaller tile if most are accumulators";
}

} // namespace

Resources resources_of(const report::Kernel& kernel) {
    return {.source = Source::code_object,
            .vgprs = kernel.vgprs,
            .agprs = kernel.agprs,
            .sgprs = kernel.sgprs,
            .lds_bytes = kernel.lds_bytes,
            .scratch_bytes = kernel.scratch_bytes,
            .workgroup_size = kernel.workgroup_size,
            .vgpr_spills = kernel.vgpr_spills,
            .sgpr_spills = kernel.sgpr_spills,
            .wave_size = kernel.wavefront_size};
}

std::optional<unsigned> accumulators_of(const Kernel& kernel) {
    static const RE2 result(R"(^\S+ ([av])\[(\d+):(\d+)\])");
    std::set<std::pair<std::string, unsigned>> registers;
    for (const Instruction& instruction : kernel.instructions) {
        std::string file;
        unsigned first = 0;
        unsigned last = 0;
        if (instruction.counters.contains("SQ_INSTS_MFMA") &&
            RE2::PartialMatch(instruction.text, result, &file, &first, &last)) {
            for (unsigned number = first; number <= last; ++number) {
                registers.emplace(file, number);
            }
        }
    }
    const bool is_known = kernel.counters.contains("SIM_VALU_ACTIVE_LANES");
    return is_known ? std::optional<unsigned>(registers.size()) : std::nullopt;
}

std::optional<Occupancy> occupancy_of(const gpu::Target& target, const Resources& resources,
                                      std::optional<unsigned> accumulators) {
    // Only the sum counts, and a profiler may split it anywhere.
    const unsigned total = gpu::total_vgprs({.vgprs = resources.vgprs, .agprs = resources.agprs});
    const gpu::KernelResources others{.sgprs = resources.sgprs,
                                      .lds_bytes = resources.lds_bytes,
                                      .workgroup_size = resources.workgroup_size,
                                      .wave_size = resources.wave_size};
    try {
        const gpu::Occupancy found = gpu::occupancy(target, gpu::with_total_vgprs(target, others, total));
        return Occupancy{found.waves_per_simd, std::max(found.workgroups_per_cu / found.cus, 1U),
                         gpu::names_of_limits(found), how_to_gain_a_wave(found, resources, accumulators)};
    } catch (const Error&) {
        return std::nullopt;
    }
}

Profile static_profile(const std::vector<report::Kernel>& kernels, const std::string& target) {
    if (kernels.empty()) {
        throw Error(Status::failed, "the program holds no GPU kernel", "name a HIP program, library or code object");
    }
    Profile profile{.source = Source::code_object, .device = {target.empty() ? kernels.front().target : target}};
    std::set<std::string> targets;
    std::set<std::string> names;
    for (const report::Kernel& kernel : kernels) {
        targets.insert(kernel.target);
        if (kernel.target == profile.device.target && names.insert(kernel.name).second) {
            profile.kernels.push_back({.name = kernel.name, .resources = resources_of(kernel)});
        }
    }
    if (profile.kernels.empty()) {
        throw Error(Status::usage, fmt::format("the program holds no kernel for {}", target),
                    fmt::format("choose one of its targets with --gpu: {}", fmt::join(targets, ", ")));
    }
    return profile;
}

void attach_static_data(Profile& profile, const std::vector<report::Kernel>& kernels) {
    std::map<std::string, const report::Kernel*> by_name;
    for (const report::Kernel& kernel : kernels) {
        if (kernel.target == profile.device.target) {
            by_name[kernel.name] = by_name[demangle(kernel.symbol)] = &kernel;
        }
    }
    for (Kernel& kernel : profile.kernels) {
        if (const auto found = by_name.find(kernel.name); found != by_name.end()) {
            Resources exact = resources_of(*found->second);
            if (kernel.resources) {
                exact.workgroup_size = kernel.resources->workgroup_size;
                exact.lds_bytes = std::max(exact.lds_bytes, kernel.resources->lds_bytes);
            }
            kernel.resources = exact;
        }
    }
}

} // namespace ckit::profile
