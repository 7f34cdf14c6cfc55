// One function for each kind of bottleneck. Its weight is the share of some resource that is wasted or used up, where
// the figures give one, and a fixed rank where they do not.
#include "profile/diagnose/bottlenecks.hpp"

#include "profile/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ckit::profile {
namespace {

using report::value_of;
using Found = std::optional<Bottleneck>;

constexpr double worth_telling = 0.02;
constexpr double near_the_roof = 0.6;

using Waste = std::function<double(const Counters&)>;

/// Where a bottleneck is.
struct Place {
    Location line;
    std::string hint; ///< to end the evidence with, where the compiler gave no line
};

struct Facts {
    const Kernel& kernel;
    const Counters& of_no_line;
    Source source;
    const Machine& machine;

    double counter(std::string_view name) const { return value_of(kernel.counters, name); }

    std::optional<double> metric(const std::string& name) const {
        const auto found = kernel.metrics.find(name);
        return found == kernel.metrics.end() ? std::nullopt : std::optional(found->second.value);
    }

    unsigned wave_size() const { return wave_size_of(kernel, machine); }

    double simds() const { return machine.is_radeon() ? machine.target()->simds_per_cu : 4; }

    double valu_cycles() const {
        const double lanes_per_cycle = machine.is_radeon() ? 32 : 16;
        return wave_size() / lanes_per_cycle * (counter("SQ_INSTS_VALU") - counter("SQ_INSTS_MFMA"));
    }

    /// The cycles of the busiest unit of a CU, whose SIMDs share one LDS and one L1 cache.
    double busiest_unit_cycles() const {
        return std::max({counter("SQ_LDS_IDX_ACTIVE"), counter("TCP_TOTAL_CACHE_ACCESSES_sum"), valu_cycles() / simds(),
                         counter("SQ_VALU_MFMA_BUSY_CYCLES") / simds()});
    }

    /// The instruction without a line that wastes most, and the lines of the code around it.
    std::string hint_at_worst(const Waste& waste) const {
        const auto& all = kernel.instructions;
        const auto worst =
            std::ranges::max_element(all, {}, [&](auto& each) { return each.file.empty() ? waste(each.counters) : 0; });
        const auto has_line = [](const Instruction& each) { return !each.file.empty(); };
        const auto before = std::find_if(std::make_reverse_iterator(worst), all.rend(), has_line);
        const auto after = std::find_if(worst, all.end(), has_line);
        return fmt::format("; most at `{}`, which has no line{}{}", worst->text,
                           before == all.rend() ? "" : ", after code of " + to_string(*before),
                           after == all.end() ? "" : ", before code of " + to_string(*after));
    }

    /// The line where `waste` is greatest, if it is anywhere.
    Place worst_line(const Waste& waste) const {
        const auto line = std::ranges::max_element(kernel.lines, {}, [&](auto& each) { return waste(each.counters); });
        if (line == kernel.lines.end()) {
            return {};
        }
        // A small part of the waste does not get the blame for the rest, to which the compiler gave no line.
        if (waste(line->counters) > std::max(waste(of_no_line) / 2, 0.0)) {
            return {*line};
        }
        return {.hint = waste(of_no_line) > 0 ? hint_at_worst(waste) : ""};
    }

    Place worst_line(std::string_view name) const {
        return worst_line([&](const Counters& counters) { return value_of(counters, name); });
    }

    Bottleneck make(std::string kind, double weight, const std::string& evidence, std::string next_step,
                    Place where = {}) const {
        return {std::move(where.line), std::move(kind), source, weight, evidence + where.hint, std::move(next_step)};
    }
};

std::string how_to_fix_conflicts(const Facts& facts) {
    if (facts.source == Source::measured) {
        return "profile a small size with --sim for the source line and a layout that avoids them";
    }
    if (facts.kernel.layouts.empty()) {
        return "change which lanes access which elements, or use narrower vectors so that a swizzle has room";
    }
    const LayoutAdvice& best = facts.kernel.layouts.front();
    return fmt::format("pass the tile's present offset through {}: {} conflicts in place of {}{}", best.formula,
                       with_commas(best.conflicts_after), with_commas(best.conflicts_before),
                       best.vector_bytes > 4 ? ", if its vectors stay whole" : "");
}

Found lds_conflicts(const Facts& facts) {
    const double conflicts = facts.counter("SQ_LDS_BANK_CONFLICT");
    if (conflicts <= 0) {
        return std::nullopt;
    }
    std::string evidence = fmt::format("{} bank conflicts", figure(conflicts));
    double weight = 0.3;
    if (const auto each = facts.metric("lds_conflicts_per_instruction")) {
        evidence += fmt::format(" over {} LDS instructions", figure(facts.counter("SQ_INSTS_LDS")));
        weight = *each / (*each + 4); // an instruction takes from 2 to 8 cycles without them
    }
    if (const auto share = facts.metric("lds_conflict_share")) {
        evidence += fmt::format(", {:.0f}% of all LDS cycles", *share);
        weight = conflicts / facts.busiest_unit_cycles();
    }
    return facts.make("lds-conflicts", std::max(weight, worth_telling), evidence, how_to_fix_conflicts(facts),
                      facts.worst_line("SQ_LDS_BANK_CONFLICT"));
}

Found lds_misaligned(const Facts& facts) {
    const double stalls = facts.counter("SQ_LDS_UNALIGNED_STALL");
    if (stalls <= 0) {
        return std::nullopt;
    }
    return facts.make("lds-misaligned", std::max(stalls / std::max(stalls, facts.busiest_unit_cycles()), worth_telling),
                      fmt::format("{} cycles stalled on misaligned LDS accesses", figure(stalls)),
                      "make the tile's start and its row stride multiples of the vector's size",
                      facts.worst_line("SQ_LDS_UNALIGNED_STALL"));
}

/// Where neighbouring lanes already load neighbouring bytes, but a row of the tile ends before the cache line does.
std::optional<std::string> short_rows(const Facts& facts, const Waste& wasted_lines) {
    const auto& instructions = facts.kernel.instructions;
    const auto worst =
        std::ranges::max_element(instructions, {}, [&](auto& each) { return wasted_lines(each.counters); });
    if (worst == instructions.end() || !facts.machine.product || value_of(worst->counters, "SIM_BYTES_READ") <= 0) {
        return std::nullopt;
    }
    const double bytes = value_of(worst->counters, "SIM_BYTES_READ");
    const double of_a_line = bytes / value_of(worst->counters, "SIM_CACHE_LINES");
    const double lanes = value_of(worst->counters, "SQ_INSTS") * facts.wave_size();
    // The L1 cache serves lanes of one line in one access only if they are neighbours.
    const bool neighbours_share_lines = 2 * value_of(worst->counters, "TCP_TOTAL_CACHE_ACCESSES_sum") <= lanes;
    if (!neighbours_share_lines || of_a_line < std::max(2 * bytes / lanes, 16.0) ||
        facts.counter("SQ_INSTS_MFMA") + facts.counter("SQ_INSTS_LDS") <= 0) {
        return std::nullopt;
    }
    return fmt::format(
        "each load takes only {} bytes of a {}-byte line, which is what a short K tile does: if K is the contiguous "
        "side, make the K tile (KPerBlock) {} bytes long, and let one load span it",
        figure(std::round(of_a_line)), facts.machine.target()->cache_line_bytes,
        facts.machine.target()->cache_line_bytes);
}

Found uncoalesced(const Facts& facts) {
    const auto percent = facts.metric("coalescing");
    if (!percent || *percent >= 75) {
        return std::nullopt;
    }
    const double accesses = facts.counter("TCP_TOTAL_CACHE_ACCESSES_sum");
    const std::string evidence =
        facts.source == Source::simulated
            ? fmt::format("accesses touch {} cache lines where {} would hold their bytes",
                          figure(facts.counter("SIM_CACHE_LINES")), figure(facts.counter("SIM_CACHE_LINES_NEEDED")))
            : fmt::format("{} L1 accesses per memory instruction, where neighbouring addresses take at most 16",
                          figure(accesses / facts.counter("SQ_INSTS_VMEM")));
    const auto wasted_lines = [](const Counters& counters) {
        return value_of(counters, "SIM_CACHE_LINES") - value_of(counters, "SIM_CACHE_LINES_NEEDED");
    };
    return facts.make("uncoalesced", (1 - *percent / 100) * accesses / facts.busiest_unit_cycles(), evidence,
                      short_rows(facts, wasted_lines)
                          .value_or("give neighbouring lanes neighbouring addresses, or transpose through LDS"),
                      facts.worst_line(wasted_lines));
}

Found measured_roof(const Facts& facts) {
    const auto& roofline = facts.kernel.roofline;
    if (!roofline || !roofline->tflops) {
        return std::nullopt;
    }
    const double memory = *roofline->tb_per_second / roofline->peak_tb_per_second;
    const double compute = *roofline->tflops / roofline->peak_tflops;
    const std::string evidence =
        fmt::format("it reaches {:.0f}% of the memory bandwidth and {:.0f}% of the peak arithmetic rate", 100 * memory,
                    100 * compute);
    if (std::max(memory, compute) < near_the_roof) {
        return facts.make("latency", 0.25 * (1 - std::max(memory, compute)), evidence,
                          "keep more loads in flight with prefetch or more waves; --att shows where waves stall");
    }
    if (memory > compute) {
        return facts.make("memory-bandwidth", std::min(memory, 1.0), evidence,
                          "move fewer bytes: larger tiles, narrower types, or fusion with its neighbours");
    }
    return facts.make("compute", std::min(compute, 1.0), evidence,
                      "little is left to tune: only a narrower type or fewer operations would help much");
}

Found cache_misses(const Facts& facts) {
    const auto percent = facts.metric("l2_hit_rate");
    if (!percent || *percent >= 50 || facts.counter("SQ_INSTS_MFMA") <= 0) { // without reuse, misses are expected
        return std::nullopt;
    }
    return facts.make("l2-misses", 0.5 - *percent / 200, fmt::format("the L2 cache hits {:.0f}% of requests", *percent),
                      "order workgroups so that those that run together share tiles of the inputs");
}

Found vector_work_beside_mfma(const Facts& facts) {
    const double mfma = facts.counter("SQ_VALU_MFMA_BUSY_CYCLES");
    if (mfma <= 0 || !facts.metric("mfma_to_valu") || facts.valu_cycles() <= mfma) {
        return std::nullopt;
    }
    const auto valu = [](const Counters& each) {
        return value_of(each, "SQ_INSTS_VALU") - value_of(each, "SQ_INSTS_MFMA");
    };
    return facts.make("valu-bound", (facts.valu_cycles() - mfma) / facts.simds() / facts.busiest_unit_cycles(),
                      fmt::format("other VALU instructions take at least {} cycles, and {} {}",
                                  figure(facts.valu_cycles()), facts.machine.is_radeon() ? "WMMA" : "MFMA",
                                  figure(mfma)),
                      "move index arithmetic and conversions out of the main loop; at a small K the epilogue dominates",
                      facts.worst_line(valu));
}

Found divergence(const Facts& facts) {
    const auto lanes = facts.metric("active_lanes");
    if (!lanes || *lanes >= facts.wave_size() / 2.0) {
        return std::nullopt;
    }
    const auto idle = [&](const Counters& each) {
        const double instructions = value_of(each, "SQ_INSTS_VALU") - value_of(each, "SQ_INSTS_MFMA");
        return facts.wave_size() * instructions - value_of(each, "SIM_VALU_ACTIVE_LANES");
    };
    return facts.make(
        "idle-lanes",
        (1 - *lanes / facts.wave_size()) * facts.valu_cycles() / facts.simds() / facts.busiest_unit_cycles(),
        fmt::format("VALU instructions have {} of {} lanes active on average", figure(*lanes), facts.wave_size()),
        fmt::format("make workgroups a multiple of {} threads, and branches the same across a wave", facts.wave_size()),
        facts.worst_line(idle));
}

Found scratch(const Facts& facts) {
    const auto& resources = facts.kernel.resources;
    if (!resources || resources->scratch_bytes == 0) {
        return std::nullopt;
    }
    const unsigned spills = resources->vgpr_spills.value_or(0);
    Bottleneck found =
        facts.make("scratch", spills > 0 ? 0.6 : 0.35,
                   fmt::format("{} bytes of scratch memory per lane{}", with_commas(resources->scratch_bytes),
                               spills > 0 ? fmt::format(", with {} spilled", count_of(spills, "VGPR")) : ""),
                   "shrink the tile per thread or lower the launch bounds, and index private arrays by constants only",
                   facts.worst_line("SIM_SCRATCH_BYTES"));
    found.source = resources->source;
    return found;
}

Found low_occupancy(const Facts& facts) {
    const auto& resources = facts.kernel.resources;
    if (!resources || !resources->occupancy || resources->occupancy->waves_per_simd > 2) {
        return std::nullopt;
    }
    const Occupancy& occupancy = *resources->occupancy;
    Bottleneck found =
        facts.make("occupancy", 0.3 / occupancy.waves_per_simd,
                   fmt::format("{} per SIMD to hide latency, limited by {}", count_of(occupancy.waves_per_simd, "wave"),
                               join(occupancy.limited_by, " and ")),
                   occupancy.to_gain_a_wave.empty() ? "use a smaller tile" : occupancy.to_gain_a_wave);
    found.source = resources->source;
    return found;
}

Found small_grid(const Facts& facts) {
    const auto workgroups = facts.kernel.mean_workgroups;
    const unsigned compute_units = facts.machine.compute_units;
    if (!workgroups || *workgroups >= compute_units || facts.kernel.modelled) {
        return std::nullopt;
    }
    return facts.make("small-grid", 0.8 * (1 - *workgroups / compute_units),
                      fmt::format("{} workgroup{} per dispatch for {} CUs", figure(*workgroups),
                                  *workgroups == 1 ? "" : "s", compute_units),
                      "use smaller tiles or split K, or batch the launches");
}

std::string_view how_to_fix_stall(std::string_view instruction) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> advice{{
        {"vmcnt", "it waits for global memory: issue the loads a loop step earlier"},
        {"lgkmcnt", "it waits for LDS or scalar loads: read ahead, and check for bank conflicts"},
        {"s_barrier", "waves wait for each other: balance their work, or double-buffer to drop a barrier"},
        {"v_mfma", "the matrix unit is busy, which is the aim; else alternate between accumulators"},
        {"ds_", "the LDS queue is full: check for bank conflicts, and use wider accesses"},
    }};
    const auto* found = std::ranges::find_if(advice, [&](const auto& row) { return contains(instruction, row.first); });
    return found != advice.end() ? found->second : "its unit is busy: spread such instructions between other work";
}

Found stalls(const Facts& facts) {
    const auto percent = facts.metric("stall_share");
    if (!percent || *percent <= 0 || facts.kernel.instructions.empty()) {
        return std::nullopt;
    }
    const auto stall = [](const Instruction& each) { return value_of(each.counters, "ATT_STALL"); };
    const Instruction& worst = *std::ranges::max_element(facts.kernel.instructions, {}, stall);
    return facts.make("stalls", *percent / 100,
                      fmt::format("waves stall for {:.0f}% of the traced cycles, most at `{}` ({} cycles)", *percent,
                                  worst.text, figure(stall(worst))),
                      std::string(how_to_fix_stall(worst.text)), {worst});
}

} // namespace

std::vector<Bottleneck> find_bottlenecks(const Kernel& kernel, const Counters& of_no_line, Source source,
                                         const Machine& machine) {
    const Facts facts{kernel, of_no_line, source, machine};
    std::vector<Bottleneck> bottlenecks;
    for (const auto check : {lds_conflicts, lds_misaligned, uncoalesced, measured_roof, cache_misses,
                             vector_work_beside_mfma, divergence, scratch, low_occupancy, small_grid, stalls}) {
        if (Found found = check(facts); found && found->weight >= worth_telling) {
            bottlenecks.push_back(std::move(*found));
        }
    }
    std::ranges::stable_sort(bottlenecks, std::greater(), &Bottleneck::weight);
    return bottlenecks;
}

} // namespace ckit::profile
