#include "sim/timing/estimate.hpp"

#include "sim/timing/stall_log.hpp"
#include "sim/timing/traffic.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ckit::sim::timing {
namespace {

/// Short workgroups are replayed for several rounds, as they only fall out of step with each other in time.
constexpr double steps_worth_replaying = 40'000;
constexpr std::uint64_t most_rounds_replayed = 12;

/// After this many full rounds, the partial one is taken to go at their pace.
constexpr std::uint64_t rounds_that_dwarf_the_last = 6;

struct Variation {
    Without without = Without::nothing;
    unsigned more_resident = 0;
};

struct Estimate {
    double microseconds = 0;
    double launch_microseconds = 0;
    double unthrottled_cycles = 0;
    double idle_share = 0; ///< of the CUs' time, for lack of workgroups
    Busy busy;             ///< cycles of the mean CU
};

double mean_of(const Workload& workload, std::uint64_t WorkgroupTrace::* count) {
    double sum = 0;
    for (const WorkgroupTrace& sample : workload.samples) {
        sum += sample.*count;
    }
    return sum / workload.samples.size();
}

double mean_instructions(const Workload& workload) {
    return workload.mean_instructions > 0 ? workload.mean_instructions
                                          : mean_of(workload, &WorkgroupTrace::instructions);
}

/// `count` workgroups for one CU: the samples in turn, the longest first.
std::vector<const WorkgroupTrace*> line_up(const Workload& workload, std::size_t count) {
    std::vector<const WorkgroupTrace*> samples;
    samples.reserve(workload.samples.size());
    for (const WorkgroupTrace& sample : workload.samples) {
        samples.push_back(&sample);
    }
    std::ranges::stable_sort(samples, std::greater(), [](const WorkgroupTrace* each) { return each->instructions; });
    std::vector<const WorkgroupTrace*> line(count);
    for (std::size_t at = 0; at < count; ++at) {
        line[at] = samples[at % samples.size()];
    }
    return line;
}

double sum_of(const std::vector<const WorkgroupTrace*>& line, std::uint64_t WorkgroupTrace::* count) {
    double sum = 0;
    for (const WorkgroupTrace* trace : line) {
        sum += trace->*count;
    }
    return sum;
}

std::uint64_t rounds_to_replay(const Workload& workload, unsigned resident, std::uint64_t full_rounds) {
    const double steps = mean_of(workload, &WorkgroupTrace::recorded);
    const bool alike = std::ranges::all_of(workload.samples, [&](const WorkgroupTrace& sample) {
        return std::abs(sample.recorded - steps) < 0.05 * steps;
    });
    const std::uint64_t to_use_all_samples = alike ? 1 : (workload.samples.size() + resident - 1) / resident;
    const auto affordable = resident == 1 ? 1 : static_cast<std::uint64_t>(steps_worth_replaying / (steps * resident));
    return std::min({std::max(to_use_all_samples, affordable), most_rounds_replayed, full_rounds});
}

Busy scaled(Busy busy, double factor) {
    for (const auto unit :
         {&Busy::matrix, &Busy::vector, &Busy::lds, &Busy::l1, &Busy::l2, &Busy::fabric, &Busy::memory}) {
        busy.*unit *= factor;
    }
    return busy;
}

/// The clock falls when the work would draw more power than the GPU may.
double throttled(double cycles, const Busy& busy, const gpu::TimingParameters& machine) {
    const double least = machine.matrix_power * busy.matrix + machine.data_power * (busy.lds + busy.l1);
    return cycles * std::pow(1 + std::pow(least / cycles, machine.power_knee), 1 / machine.power_knee);
}

Estimate estimate(const Workload& workload, const gpu::TimingParameters& machine, Variation variation = {},
                  ReplayLog* log = nullptr) {
    const Placement& placement = workload.placement;
    const unsigned resident = placement.resident + variation.more_resident;
    const std::uint64_t at_once = std::uint64_t{resident} * machine.compute_units;
    const std::uint64_t full_rounds = placement.workgroups / at_once;
    const std::uint64_t rest = placement.workgroups % at_once;
    const std::uint64_t rest_on_a_cu = (rest + machine.compute_units - 1) / machine.compute_units;
    const double instructions = mean_instructions(workload);

    Estimate result;
    double cycles = 0;
    double write_back = 0;
    // Replays `count` workgroups, and returns the cycles for one instruction of theirs.
    const auto pace_of = [&](std::size_t count, double active_cus) {
        const auto line = line_up(workload, count);
        const Replayed replayed = replay({line, resident, active_cus, placement.wave_size, variation.without}, machine,
                                         std::exchange(log, nullptr));
        const double recorded = sum_of(line, &WorkgroupTrace::recorded);
        if (cycles == 0) {
            const double share = instructions * placement.workgroups / machine.compute_units / recorded;
            result.busy = scaled(replayed.busy, share);
            result.busy.fabric *= machine.compute_units / active_cus;
            result.busy.memory *= machine.compute_units / active_cus;
        }
        write_back = replayed.write_back;
        return replayed.cycles / recorded;
    };
    double pace = 0;
    if (full_rounds != 0) {
        pace = pace_of(resident * rounds_to_replay(workload, resident, full_rounds), machine.compute_units);
        cycles = pace * instructions * resident * full_rounds;
    }
    if (rest != 0) {
        if (full_rounds < rounds_that_dwarf_the_last) {
            pace = pace_of(rest_on_a_cu, 1.0 * rest / rest_on_a_cu);
        }
        // In a single round the longest workgroup decides.
        const double longest = std::max(sum_of(line_up(workload, rest_on_a_cu), &WorkgroupTrace::instructions),
                                        workload.most_instructions);
        cycles += pace * (full_rounds == 0 ? longest : instructions * rest_on_a_cu);
    }
    cycles = std::max({cycles + write_back, result.busy.fabric, result.busy.memory});

    result.unthrottled_cycles = cycles;
    result.idle_share =
        1 - 1.0 * placement.workgroups / machine.compute_units / (full_rounds * resident + rest_on_a_cu);
    result.launch_microseconds = machine.launch_us + machine.code_us_per_kb * workload.code_bytes / 1024;
    result.microseconds = result.launch_microseconds + throttled(cycles, result.busy, machine) / machine.mhz;
    return result;
}

template <typename Test>
bool any_step(const Workload& workload, Test test) {
    return std::ranges::any_of(workload.samples, [&](const WorkgroupTrace& sample) {
        return std::ranges::any_of(sample.waves, [&](const std::vector<Step>& steps) {
            return std::ranges::any_of(steps,
                                       [&](const Step& step) { return test(step, sample.requests[step.request]); });
        });
    });
}

report::Shares savings_of(const Workload& workload, const gpu::TimingParameters& machine, const Estimate& whole) {
    report::Shares savings;
    const auto try_out = [&](const char* kind, const gpu::TimingParameters& changed, Variation variation = {}) {
        savings[kind] = std::max(whole.microseconds - estimate(workload, changed, variation).microseconds, 0.0);
    };
    const auto try_without = [&](const char* kind, Without without, auto has_it) {
        if (any_step(workload, has_it)) {
            try_out(kind, machine, {without});
        }
    };
    try_without("lds-conflicts", Without::lds_conflicts,
                [](const Step& step, const Request&) { return step.conflicts != 0; });
    try_without("uncoalesced", Without::scattered_lanes, [](const Step&, const Request& request) {
        return request.shape != nullptr && request.shape->lines.size() * 128 > request.shape->bytes + 128;
    });
    try_without("scratch", Without::scratch,
                [](const Step&, const Request& request) { return request.buffer == scratch_buffer; });
    try_without("barriers", Without::barriers, [](const Step& step, const Request&) { return step.op == Op::barrier; });
    try_out("valu-bound", machine, {Without::vector_work});

    gpu::TimingParameters near = machine;
    near.l2_latency = near.l1_latency;
    near.last_level_latency_ns = near.memory_latency_ns = 0;
    try_out("latency", near);

    gpu::TimingParameters wide = machine;
    wide.fabric_tb_per_second = wide.memory_tb_per_second = 1e6;
    try_out("memory-bandwidth", wide);

    const double most_cycles = whole.microseconds * machine.mhz / 2;
    if (whole.busy.lds >= most_cycles) {
        try_out("lds-bound", machine, {Without::lds_work});
    }
    if (std::max(whole.busy.l1, whole.busy.l2) >= most_cycles) {
        gpu::TimingParameters wide_caches = machine;
        wide_caches.l1_cycles_per_turn = 0;
        wide_caches.l2_bytes_per_cu_cycle = wide_caches.l2_bytes_per_cycle = wide_caches.bytes_in_flight = 1e9;
        try_out("cache-bandwidth", wide_caches);
    }

    const Placement& placement = workload.placement;
    if (placement.workgroups > std::uint64_t{placement.resident} * machine.compute_units &&
        (placement.resident + 1) * placement.waves <= gpu::target(machine.product->arch).max_waves_per_cu()) {
        try_out("occupancy", machine, {.more_resident = 1});
    }
    const double running = whole.microseconds - whole.launch_microseconds;
    const double least =
        throttled(std::max({whole.unthrottled_cycles * (1 - whole.idle_share), whole.busy.fabric, whole.busy.memory}),
                  whole.busy, machine);
    savings["small-grid"] = std::max(running - least / machine.mhz, 0.0);
    savings["launch"] = whole.launch_microseconds;
    return savings;
}

} // namespace

double microseconds_of(const Workload& workload, const gpu::TimingParameters& machine) {
    return estimate(workload, machine).microseconds;
}

double instructions_of(const Workload& workload) {
    return mean_instructions(workload) * workload.placement.workgroups;
}

report::DispatchTime explain(const Workload& workload, const gpu::TimingParameters& machine) {
    const gpu::Target& target = gpu::target(machine.product->arch);
    StallLog log;
    const Estimate whole = estimate(workload, machine, {}, &log);
    const double cycles = whole.microseconds * machine.mhz;
    const Busy share = scaled(whole.busy, 1 / cycles);
    const double waves = 1.0 * workload.placement.workgroups * workload.placement.waves;
    const double cut_short = mean_instructions(workload) / mean_of(workload, &WorkgroupTrace::recorded);
    const double logged_to_all = waves / log.waves() * cut_short;
    report::DispatchTime time{.microseconds = whole.microseconds,
                              .launch_microseconds = whole.launch_microseconds,
                              .wave_cycles = log.wave_cycles() * logged_to_all,
                              .busy = {{"matrix", share.matrix},
                                       {"vector", share.vector},
                                       {"lds", share.lds},
                                       {"l1", share.l1},
                                       {"l2", share.l2},
                                       {"fabric", share.fabric},
                                       {"memory", share.memory}},
                              .savings = savings_of(workload, machine, whole),
                              .stalls = log.stalls(logged_to_all),
                              .timelines = log.timelines(machine.mhz, target.simds_per_cu)};
    for (const WorkgroupTrace& sample : workload.samples) {
        time.bytes.add(bytes_of(sample, target.cache_line_bytes),
                       cut_short * workload.placement.workgroups / workload.samples.size());
    }
    return time;
}

} // namespace ckit::sim::timing
