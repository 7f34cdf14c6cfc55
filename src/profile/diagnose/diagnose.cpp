#include "profile/diagnose/diagnose.hpp"

#include "explore/names/kernel_name.hpp"
#include "explore/names/mangling.hpp"
#include "profile/cost.hpp"
#include "profile/diagnose/bottlenecks.hpp"
#include "profile/diagnose/roofline.hpp"
#include "profile/diagnose/savings.hpp"
#include "profile/lines.hpp"
#include "profile/resources.hpp"
#include "report/kernel_names.hpp"
#include "support/error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace ckit::profile {
namespace {

Machine whole_device(const gpu::Product& product) {
    return {&product, product.compute_units / product.devices};
}

/// Chooses the peaks, and says in the profile whose they are.
Machine choose_machine(Profile& profile, const std::optional<std::string>& asked) {
    const Device& device = profile.device;
    if (asked && *asked != device.target) {
        const gpu::Product& product = gpu::product(*asked);
        const std::string_view target = gpu::target(product.arch).name;
        if (!device.target.empty() && device.target != target) {
            throw Error(Status::usage, fmt::format("the profile is of {}, but --gpu says {}", device.target, *asked),
                        fmt::format("leave --gpu out, or name a product with {}", device.target));
        }
        profile.device.target = target;
        profile.peaks = product.name;
        return whole_device(product);
    }
    const gpu::Product* usual = gpu::find_product(device.target);
    if (!usual) {
        return {nullptr, device.compute_units};
    }
    const gpu::Product* named = gpu::find_product(device.product);
    Machine machine = whole_device(named && named->arch == usual->arch ? *named : *usual);
    profile.peaks = machine.product->name;
    if (device.compute_units != 0 && device.compute_units != machine.compute_units) {
        machine.compute_units = device.compute_units;
        profile.peaks += fmt::format(" scaled to {} CUs", device.compute_units);
    }
    if (!device.ceilings.empty()) {
        machine.ceilings = device.ceilings;
        profile.peaks = "this GPU as roofline.csv measured it";
    }
    return machine;
}

/// The C++ runtime's demangler gives up on names as long as CK's. The explorer's reads all but the parameters.
void name_kernel(Kernel& kernel) {
    kernel.short_name = explore::short_name(kernel.name);
    if (kernel.name.starts_with("_Z")) {
        if (explore::Demangled plain = explore::demangle_name(kernel.name); !plain.cut && plain.text.ends_with('>')) {
            kernel.name = std::move(plain.text);
        }
    }
}

void tell_names_apart(std::vector<Kernel>& kernels) {
    Strings names;
    Strings labels;
    for (const Kernel& kernel : kernels) {
        names.push_back(kernel.name);
        labels.push_back(kernel.short_name);
    }
    labels = report::told_apart(names, labels);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        kernels[i].short_name = labels[i];
    }
}

void add_occupancy(Kernel& kernel, const gpu::Target* target) {
    if (!kernel.resources || !target) {
        return;
    }
    if (kernel.resources->source == Source::measured && target->arch == gpu::Arch::gfx950) {
        kernel.notes.emplace_back("no occupancy, as rocprofv3 7.0 miscounts registers on gfx950: see --static");
        return;
    }
    kernel.resources->occupancy = occupancy_of(*target, *kernel.resources, accumulators_of(kernel));
}

/// By time, or without it by work, or without that by how few waves fit.
auto rank_of(const Kernel& kernel) {
    const bool has_occupancy = kernel.resources && kernel.resources->occupancy;
    return std::tuple(-total_nanoseconds(kernel).value_or(0), -cost_of(kernel.counters),
                      has_occupancy ? kernel.resources->occupancy->waves_per_simd : 0, std::string_view(kernel.name));
}

void note_limits(Profile& profile, const Machine& machine) {
    if (profile.kernels.empty()) {
        notice(profile, profile.source == Source::measured ? "the input holds no kernel dispatch"
                                                           : "the program launched no kernel");
    } else if (!machine.product) {
        notice(profile, profile.device.target.empty()
                            ? "the input does not name its GPU: give --gpu for occupancy and the roofline"
                            : "ckit has no facts about " + profile.device.target + ", so no occupancy or roofline");
    }
    const auto lacks_lines = [](const Kernel& each) { return !each.instructions.empty() && each.lines.empty(); };
    if (std::ranges::any_of(profile.kernels, lacks_lines)) {
        notice(profile, "some kernels have no line tables: build with -gline-tables-only for source lines");
    }
}

} // namespace

void diagnose(Profile& profile, const std::optional<std::string>& gpu) {
    const Machine machine = choose_machine(profile, gpu);
    for (Kernel& kernel : profile.kernels) {
        name_kernel(kernel);
        const Counters of_no_line = sum_lines(kernel);
        add_occupancy(kernel, machine.target());
        kernel.metrics = metrics_of(kernel, profile.source, machine);
        kernel.roofline = roofline_of(kernel, profile.source, machine);
        if (kernel.modelled) {
            kernel.modelled->roofline = modelled_roofline(kernel);
        }
        kernel.bottlenecks = find_bottlenecks(kernel, of_no_line, profile.source, machine);
        rank_by_savings(kernel, machine);
        std::ranges::sort(kernel.notes);
        kernel.notes.erase(std::ranges::unique(kernel.notes).begin(), kernel.notes.end());
    }
    tell_names_apart(profile.kernels);
    read_line_texts(profile);
    std::ranges::sort(profile.kernels, {}, rank_of);
    std::ranges::sort(profile.activities, {},
                      [](const Activity& each) { return std::pair(-each.time.total_ns, std::string_view(each.name)); });
    note_limits(profile, machine);
}

void keep_kernels(Profile& profile, const std::string& pattern) {
    const RE2 wanted(pattern, RE2::Quiet);
    if (!wanted.ok()) {
        throw Error(Status::usage, fmt::format("'{}' is no regular expression: {}", pattern, wanted.error()),
                    "put a backslash before each of ( ) [ ] * + that stands for itself");
    }
    const std::string example = profile.kernels.empty() ? "" : explore::short_name(profile.kernels.front().name);
    const std::size_t dropped = std::erase_if(profile.kernels, [&](const Kernel& each) {
        return !RE2::PartialMatch(each.name, wanted) && !RE2::PartialMatch(explore::short_name(each.name), wanted);
    });
    if (dropped != 0 && profile.kernels.empty()) {
        throw Error(Status::usage, fmt::format("none of {} matches '{}'", count_of(dropped, "kernel"), pattern),
                    fmt::format("leave --kernel out to see their names; one is {}", example));
    }
}

} // namespace ckit::profile
