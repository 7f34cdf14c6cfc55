#include "profile/compare.hpp"

#include "profile/atomics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ckit::profile {
namespace {

struct Figure {
    std::string name;
    std::string unit;
    double value = 0;
};

/// In the order in which they are shown. Metrics and counters that mean something else on the simulator are left out
/// of a comparison across sources.
std::vector<Figure> figures_of(const Kernel& kernel, const std::function<bool(std::string_view)>& comparable) {
    std::vector<Figure> figures;
    const double counted = std::max<double>(kernel.counted_dispatches, 1);
    if (kernel.time) {
        figures.push_back({"time", "ns", kernel.time->mean_ns()});
    }
    if (kernel.modelled && comparable("modelled time")) {
        figures.push_back({"modelled time", "ns", 1000 * kernel.modelled->microseconds});
    }
    for (const auto& [name, metric] : kernel.metrics) {
        if (comparable(name)) {
            figures.push_back({metric.label, metric.unit, metric.value / (metric.unit == "bytes" ? counted : 1)});
        }
    }
    if (const auto& resources = kernel.resources) {
        if (resources->occupancy) {
            figures.push_back({"waves per SIMD", "", static_cast<double>(resources->occupancy->waves_per_simd)});
        }
        for (const auto& [name, value] : {std::pair{"VGPRs", resources->vgprs},
                                          {"AGPRs", resources->agprs},
                                          {"SGPRs", resources->sgprs},
                                          {"LDS bytes", resources->lds_bytes},
                                          {"scratch bytes", resources->scratch_bytes}}) {
            if (comparable(name)) {
                figures.push_back({name, "", static_cast<double>(value)});
            }
        }
        for (const auto& [name, spills] :
             {std::pair{"VGPR spills", resources->vgpr_spills}, {"SGPR spills", resources->sgpr_spills}}) {
            if (spills) {
                figures.push_back({name, "", static_cast<double>(*spills)});
            }
        }
    }
    for (const auto& [name, value] : kernel.counters) {
        if (comparable(name)) {
            figures.push_back({name, "", value / counted});
        }
    }
    return figures;
}

bool are_modelled_alike(const Kernel& before, const Kernel& after) {
    return before.modelled && after.modelled && before.modelled->product == after.modelled->product;
}

/// Whether a change is in what the model is blind to.
bool changes_crowded_atomics(const Kernel& before, const Kernel& after) {
    const auto bytes = [](const Kernel& kernel) {
        const Line* line = crowded_atomics(kernel);
        return line != nullptr ? report::value_of(line->counters, "SIM_BYTES_WRITTEN") / kernel.counted_dispatches : 0;
    };
    return bytes(before) != bytes(after);
}

bool can_model_judge(const Kernel& before, const Kernel& after) {
    return are_modelled_alike(before, after) && !changes_crowded_atomics(before, after);
}

/// Measured times differ where their ranges do not meet, which takes several dispatches on each side.
std::optional<std::string> verdict_on(const Kernel& before, const Kernel& after) {
    constexpr std::uint64_t fewest_calls = 3;
    if (can_model_judge(before, after)) {
        return modelled_verdict(before.modelled->microseconds, after.modelled->microseconds, after.modelled->error);
    }
    if (!before.time || !after.time || std::min(before.time->calls, after.time->calls) < fewest_calls) {
        return std::nullopt;
    }
    return after.time->max_ns < before.time->min_ns   ? "faster"
           : after.time->min_ns > before.time->max_ns ? "slower"
                                                      : too_close;
}

std::optional<std::string> verdict_on_all(const Profile& after, const std::vector<const Kernel*>& partners) {
    double old_time = 0;
    double new_time = 0;
    for (std::size_t i = 0; i < partners.size(); ++i) {
        if (!partners[i] || !can_model_judge(*partners[i], after.kernels[i])) {
            return std::nullopt;
        }
        old_time += partners[i]->modelled->microseconds;
        new_time += after.kernels[i].modelled->microseconds;
    }
    return modelled_verdict(old_time, new_time, after.kernels.front().modelled->error);
}

std::vector<Change> changed_stalls(const Modelled& before, const Modelled& after) {
    constexpr double least_points = 2;
    std::map<std::string, Change> by_cause;
    for (const auto& [modelled, side] : {std::pair{&before, &Change::before}, {&after, &Change::after}}) {
        for (const auto& [cause, share] : modelled->stall_shares) {
            by_cause.try_emplace(cause, Change{cause, "%"}).first->second.*side = std::round(100 * share);
        }
    }
    const auto points = [](const Change& each) { return std::abs(each.after - each.before); };
    std::vector<Change> changes;
    std::ranges::copy_if(by_cause | std::views::values, std::back_inserter(changes),
                         [&](const Change& each) { return points(each) >= least_points; });
    std::ranges::stable_sort(changes, std::greater(), points);
    return changes;
}

/// A counter must move by a hundredth, and one of instructions by a thousandth of them all. Metrics tell of lanes and
/// of operations.
bool is_notable(const Change& change, const Kernel& after) {
    if (!after.counters.contains(change.name)) {
        return true;
    }
    const double moved = std::abs(change.after - change.before);
    const bool counts_instructions = change.name.starts_with("SQ_INSTS_") || change.name.starts_with("TA_");
    const double instructions =
        report::value_of(after.counters, "SQ_INSTS") / std::max<double>(after.counted_dispatches, 1);
    return change.name != "SIM_VALU_ACTIVE_LANES" && !change.name.starts_with("SIM_PACKED_") &&
           moved >= change.before / 100 && (!counts_instructions || moved >= instructions / 1000);
}

KernelComparison compare_kernels(const Kernel& before, const Kernel& after,
                                 const std::function<bool(std::string_view)>& comparable) {
    std::map<std::string, double> old_values;
    for (const Figure& figure : figures_of(before, comparable)) {
        old_values[figure.name] = figure.value;
    }
    KernelComparison comparison{
        .before = before.short_name, .after = after.short_name, .verdict = verdict_on(before, after)};
    for (const Figure& figure : figures_of(after, comparable)) {
        const auto old = old_values.find(figure.name);
        if (old == old_values.end()) {
            continue;
        }
        if (std::abs(old->second - figure.value) <= 1e-9 * std::abs(figure.value)) {
            ++comparison.unchanged;
        } else {
            comparison.changes.push_back({figure.name, figure.unit, old->second, figure.value});
        }
    }
    std::ranges::stable_sort(comparison.changes, std::greater(), [&](const Change& each) {
        const double share = std::abs(each.after - each.before) / std::max(std::abs(each.after), std::abs(each.before));
        return after.counters.contains(each.name) ? share : HUGE_VAL;
    });
    const auto small =
        std::ranges::stable_partition(comparison.changes, [&](const Change& each) { return is_notable(each, after); });
    comparison.notable = comparison.changes.size() - small.size();
    if (are_modelled_alike(before, after)) {
        comparison.stalls = changed_stalls(*before.modelled, *after.modelled);
    }
    return comparison;
}

/// For each kernel of `after`, its partner in `before` or null.
std::vector<const Kernel*> pair_kernels(const Profile& before, const Profile& after) {
    using Key = std::string (*)(const Kernel&);
    constexpr std::array<Key, 3> keys{
        [](const Kernel& kernel) { return kernel.name; },
        [](const Kernel& kernel) { return kernel.short_name.substr(0, kernel.short_name.find_first_of("< ")); },
        [](const Kernel&) { return std::string(); }};
    std::vector<const Kernel*> partners(after.kernels.size());
    std::vector<bool> taken(before.kernels.size());
    for (const Key key : keys) {
        std::map<std::string, std::array<std::vector<std::size_t>, 2>> groups;
        for (std::size_t i = 0; i < before.kernels.size(); ++i) {
            if (!taken[i]) {
                groups[key(before.kernels[i])][0].push_back(i);
            }
        }
        for (std::size_t i = 0; i < after.kernels.size(); ++i) {
            if (!partners[i]) {
                groups[key(after.kernels[i])][1].push_back(i);
            }
        }
        for (const auto& [name, sides] : groups) {
            if (sides[0].size() == 1 && sides[1].size() == 1) {
                taken[sides[0][0]] = true;
                partners[sides[1][0]] = &before.kernels[sides[0][0]];
            }
        }
    }
    return partners;
}

Strings caveats(const Profile& before, const Profile& after) {
    Strings notices;
    if (before.source != after.source) {
        notices.push_back(fmt::format("before is {} and after is {}: only figures that mean the same in both are "
                                      "compared",
                                      to_string(before.source), to_string(after.source)));
    }
    if (!before.device.target.empty() && !after.device.target.empty() && before.device.target != after.device.target) {
        notices.push_back(fmt::format("before is of {} and after of {}", before.device.target, after.device.target));
    }
    if (!before.kernels.empty() && !after.kernels.empty() && before.source == after.source &&
        after.kernels.front().modelled && !are_modelled_alike(before.kernels.front(), after.kernels.front())) {
        notices.push_back("no verdict, as before has no modelled time for " + after.kernels.front().modelled->product);
    }
    if (!before.complete) {
        notices.emplace_back("the profile from before is not complete");
    }
    return notices;
}

} // namespace

CKIT_DEFINE_JSON(Change, name, unit, before, after)
CKIT_DEFINE_JSON(KernelComparison, before, after, changes, stalls, unchanged, verdict)
CKIT_DEFINE_JSON(Comparison, before, after, kernels, only_before, only_after, notices, verdict)

std::string relative_change(const Change& change) {
    return change.before == 0 ? "new" : fmt::format("{:+.1f}%", 100 * (change.after / change.before - 1));
}

std::string modelled_verdict(double before, double after, const std::optional<KnownError>& error) {
    // Part of the error is the same on both sides, so these are less than its ninth decile.
    const double margin = error ? 1.08 : 1.15;
    return after * margin < before ? "faster" : after > before * margin ? "slower" : too_close;
}

Comparison compare(const Profile& before, const Profile& after) {
    const auto comparable = [&](std::string_view name) {
        return before.source == after.source || name.starts_with("SQ_") || name.starts_with("lds_") ||
               name == "mfma_to_valu";
    };
    Comparison comparison{.before = before.source, .after = after.source, .notices = caveats(before, after)};
    std::vector<const Kernel*> partners = pair_kernels(before, after);
    for (std::size_t i = 0; i < partners.size(); ++i) {
        if (partners[i]) {
            comparison.kernels.push_back(compare_kernels(*partners[i], after.kernels[i], comparable));
            if (changes_crowded_atomics(*partners[i], after.kernels[i])) {
                comparison.notices.push_back(fmt::format(
                    "no verdict on {}: its atomics changed, and the model does not see them queue at one address",
                    after.kernels[i].short_name));
            }
        } else {
            comparison.only_after.push_back(after.kernels[i].short_name);
        }
    }
    if (!partners.empty() && before.kernels.size() == partners.size()) {
        comparison.verdict = verdict_on_all(after, partners);
    }
    std::ranges::sort(partners);
    for (const Kernel& kernel : before.kernels) {
        if (!std::ranges::binary_search(partners, &kernel)) {
            comparison.only_before.push_back(kernel.short_name);
        }
    }
    return comparison;
}

} // namespace ckit::profile
