#include "profile/read/collector.hpp"

#include "profile/merge.hpp"

#include <re2/re2.h>

#include <cmath>

namespace ckit::profile {
namespace {

/// Hardware counters are in capitals but for a suffix such as _sum. Derived ones, such as MemUnitBusy, stay as they
/// are.
std::string counter_name(const std::string& raw) {
    static const RE2 hardware(R"((?i)((?:SQC?|T[AD]|TC[ACP]|SPI|CP[CF]|GRBM)_\w+?)(_sum|_avr|_min|_max|\[\d+\])?)");
    std::string base;
    std::string suffix;
    return RE2::FullMatch(raw, hardware, &base, &suffix) ? to_upper(base) + to_lower(suffix) : raw;
}

/// Hundreds of instances such as TCC_HIT[17] become one TCC_HIT_sum, unless the file has that itself.
Counters fold_instances(const TextMap<CounterTally>& tallies) {
    Counters counters;
    Counters folded;
    for (const auto& [raw, tally] : tallies) {
        const std::string name = counter_name(raw);
        if (name.ends_with(']')) {
            folded[name.substr(0, name.find('[')) + "_sum"] += tally.sum;
        } else {
            counters[name] += tally.sum;
        }
    }
    counters.merge(folded);
    return counters;
}

} // namespace

Kernel to_kernel(std::string_view raw_name, KernelTally& tally) {
    Kernel kernel{.name = kernel_name(raw_name), .dispatches = tally.dispatches, .resources = tally.resources};
    if (tally.time.calls != 0) {
        kernel.time = tally.time;
    }
    if (tally.workgroups != 0) {
        kernel.mean_workgroups = tally.workgroups / static_cast<double>(tally.dispatches);
    }
    kernel.counters = fold_instances(tally.counters);
    for (const auto& [name, counter] : tally.counters) {
        kernel.counted_dispatches = std::max(kernel.counted_dispatches, counter.dispatches);
    }
    for (auto& [address, instruction] : tally.instructions) {
        report::add(kernel.counters, instruction.counters);
        kernel.instructions.push_back(std::move(instruction));
    }
    return kernel;
}

void CounterTally::add(std::uint64_t dispatch, double value) {
    sum += value;
    dispatches += std::exchange(last_dispatch, dispatch) != dispatch ? 1 : 0;
}

void KernelTally::add_dispatch(std::optional<double> nanoseconds, double grid_threads, double workgroup_threads) {
    ++dispatches;
    if (nanoseconds) {
        time.add({1, *nanoseconds, *nanoseconds, *nanoseconds});
    }
    if (workgroup_threads > 0) {
        workgroups += std::ceil(grid_threads / workgroup_threads);
    }
}

Profile Collector::finish() {
    for (auto& [name, tally] : kernels) {
        profile.kernels.push_back(to_kernel(name, tally));
    }
    for (const auto& [name, time] : activities) {
        profile.activities.push_back({name, time});
    }
    Profile sum; // two spellings in the file may be one kernel
    add_process(sum, std::move(profile));
    return sum;
}

std::string kernel_name(std::string_view raw) {
    for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
        if (raw.ends_with(suffix)) {
            raw.remove_suffix(suffix.size());
        }
    }
    return demangle(replace_all(strip_colours(raw), "\u00a0", " "));
}

} // namespace ckit::profile
