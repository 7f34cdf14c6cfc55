#include "profile/resources.hpp"

#include "support/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace ckit::profile {

Resources resources_of(const report::Kernel& kernel) {
    return {.source = Source::code_object,
            .vgprs = kernel.vgprs,
            .agprs = kernel.agprs,
            .sgprs = kernel.sgprs,
            .lds_bytes = kernel.lds_bytes,
            .scratch_bytes = kernel.scratch_bytes,
            .workgroup_size = kernel.workgroup_size,
            .vgpr_spills = kernel.vgpr_spills,
            .sgpr_spills = kernel.sgpr_spills};
}

std::optional<Occupancy> occupancy_of(const gpu::Target& target, const Resources& resources) {
    // Only the sum counts, and a profiler may split it anywhere.
    const unsigned total = gpu::total_vgprs({.vgprs = resources.vgprs, .agprs = resources.agprs});
    const gpu::KernelResources others{
        .sgprs = resources.sgprs, .lds_bytes = resources.lds_bytes, .workgroup_size = resources.workgroup_size};
    try {
        const gpu::Occupancy found = gpu::occupancy(target, gpu::with_total_vgprs(target, others, total));
        return Occupancy{found.waves_per_simd, found.workgroups_per_cu, gpu::names_of_limits(found),
                         gpu::advice_to_gain_a_wave(found)};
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
