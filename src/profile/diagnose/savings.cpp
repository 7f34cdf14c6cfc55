#include "profile/diagnose/savings.hpp"

#include "profile/atomics.hpp"
#include "profile/figures.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::profile {
namespace {

using report::value_of;

/// Of the time. What counters show is always told; what only the model sees, from here up.
constexpr double worth_telling = 0.1;

double share_of(const report::Shares& shares, const std::string& name) {
    const auto found = shares.find(name);
    return found == shares.end() ? 0 : found->second;
}

Location worst_line(const Modelled& modelled, std::string_view cause) {
    const auto found = std::ranges::find(modelled.stalls, cause, &Stall::cause);
    return found == modelled.stalls.end() ? Location() : Location(*found);
}

/// A simulated size is often a small one, chosen for speed.
bool is_a_toy_size(const Kernel& kernel, const Machine& machine) {
    return kernel.mean_workgroups < machine.compute_units / 4.0;
}

std::vector<Bottleneck> seen_by_the_model(const Kernel& kernel, const Machine& machine) {
    const Modelled& modelled = *kernel.modelled;
    const auto waiting = [&](const char* cause) { return 100 * share_of(modelled.stall_shares, cause); };
    std::vector<Bottleneck> found;
    const auto add = [&](const char* kind, Location where, std::string evidence, const char* next_step) {
        const bool is_listed =
            std::ranges::find(kernel.bottlenecks, kind, &Bottleneck::kind) != kernel.bottlenecks.end();
        const bool matters =
            modelled.limiter == kind || share_of(modelled.savings, kind) >= worth_telling * modelled.microseconds;
        if (!is_listed && matters) {
            found.push_back({std::move(where), kind, Source::modelled, 0, std::move(evidence), next_step});
        }
    };
    add("memory-bandwidth", {},
        fmt::format("memory is busy for {:.0f}% of the time, and the fabric behind the L2 caches for {:.0f}%",
                    100 * share_of(modelled.busy, "memory"), 100 * share_of(modelled.busy, "fabric")),
        "move fewer bytes: use narrower types, or fuse kernels. If inputs are read more than once, use larger tiles, "
        "or order the workgroups so that those on one die share their tiles");
    add("valu-bound", worst_line(modelled, "vector-busy"),
        fmt::format("the vector ALUs are busy for {:.0f}% of the time", 100 * share_of(modelled.busy, "vector")),
        "do less arithmetic for each element: hoist index computations and conversions, or use packed or matrix "
        "instructions");
    add("latency", worst_line(modelled, "memory-wait"),
        fmt::format("waves wait for global memory for {:.0f}% of their cycles", waiting("memory-wait")),
        "issue loads a loop step before their use, or give each CU more waves");
    add("barriers", worst_line(modelled, "barrier"),
        fmt::format("waves stand at barriers for {:.0f}% of their cycles", waiting("barrier")),
        "do more work between barriers, or double-buffer the LDS tile to need one in place of two");
    // A busy unit is a bottleneck of its own only where its waste does not explain half of what it costs.
    const auto exceeds = [&](const char* kind, const char* waste) {
        return share_of(modelled.savings, kind) > 2 * share_of(modelled.savings, waste);
    };
    if (exceeds("lds-bound", "lds-conflicts")) {
        add("lds-bound", worst_line(modelled, "lds-busy"),
            fmt::format("the LDS is busy for {:.0f}% of the time", 100 * share_of(modelled.busy, "lds")),
            "read less from the LDS: give each thread or wave more outputs, so that it uses each value more often");
    }
    if (exceeds("cache-bandwidth", "uncoalesced")) {
        add("cache-bandwidth", worst_line(modelled, "memory-busy"),
            fmt::format("the L1 cache is busy for {:.0f}% of the time, and the L2 cache for {:.0f}%",
                        100 * share_of(modelled.busy, "l1"), 100 * share_of(modelled.busy, "l2")),
            "ask the caches for less: use larger tiles, keep reused values in LDS or registers, and load whole lines "
            "in wide vectors");
    }
    if (!is_a_toy_size(kernel, machine)) {
        add("small-grid", {},
            fmt::format("{} workgroups leave some of the {} CUs idle in the last round",
                        figure(*kernel.mean_workgroups), machine.compute_units),
            "choose a tile or a split of K that makes the workgroups a multiple of the CUs");
    }
    return found;
}

/// The model takes conflicts and misalignment away together.
double saving_of(const Kernel& kernel, const std::string& kind) {
    const report::Shares& savings = kernel.modelled->savings;
    const double conflicts = value_of(kernel.counters, "SQ_LDS_BANK_CONFLICT");
    const double misaligned = value_of(kernel.counters, "SQ_LDS_UNALIGNED_STALL");
    if (kind == "lds-conflicts" || kind == "lds-misaligned") {
        return share_of(savings, "lds-conflicts") * (kind == "lds-conflicts" ? conflicts : misaligned) /
               (conflicts + misaligned);
    }
    if (kind == "idle-lanes") {
        return share_of(savings, "valu-bound") *
               (1 - kernel.metrics.at("active_lanes").value / kernel.resources->wave_size);
    }
    return share_of(savings, kind);
}

} // namespace

void rank_by_savings(Kernel& kernel, const Machine& machine) {
    if (!kernel.modelled) {
        return;
    }
    // On a nearly empty GPU every kernel mostly waits, which must not bury what the counters have found.
    const bool has_counted_waste =
        std::ranges::any_of(kernel.bottlenecks, [](const Bottleneck& each) { return each.kind != "occupancy"; });
    if (!is_a_toy_size(kernel, machine) || !has_counted_waste) {
        std::ranges::move(seen_by_the_model(kernel, machine), std::back_inserter(kernel.bottlenecks));
    }
    for (Bottleneck& bottleneck : kernel.bottlenecks) {
        bottleneck.saves_microseconds = saving_of(kernel, bottleneck.kind);
        bottleneck.weight = *bottleneck.saves_microseconds / kernel.modelled->microseconds;
    }
    std::ranges::stable_sort(kernel.bottlenecks, std::greater(), &Bottleneck::weight);
    if (const Line* line = crowded_atomics(kernel)) {
        kernel.notes.push_back(warning_of_atomics(*line));
    }
    if (kernel.modelled->limiter == "matrix") {
        kernel.notes.emplace_back(
            "the matrix units limit this kernel, which is the aim: only their idle time is left to win");
    }
    if (is_a_toy_size(kernel, machine)) {
        kernel.notes.push_back(fmt::format("{} {} most of the {} CUs idle. If the real problem is larger, model that "
                                           "with --sample. If not, first make more workgroups, by smaller tiles or a "
                                           "split of K or of each row: the advice above may not hold until then",
                                           figure(*kernel.mean_workgroups),
                                           kernel.mean_workgroups == 1 ? "workgroup leaves" : "workgroups leave",
                                           machine.compute_units));
    } else { // few waves are no waste in themselves
        std::erase_if(kernel.bottlenecks,
                      [](const Bottleneck& each) { return each.kind == "occupancy" && each.weight < 0.005; });
    }
}

} // namespace ckit::profile
