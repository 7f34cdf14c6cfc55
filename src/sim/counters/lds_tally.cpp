#include "sim/counters/lds_tally.hpp"

#include "report/counters.hpp"

#include <algorithm>

namespace ckit::sim {

/// A few lanes tell the patterns of real kernels apart. A collision costs a comparison, and there are few entries.
std::size_t LdsTally::Hash::operator()(const Key& key) const {
    std::uint64_t hash = key.active;
    for (const unsigned lane : {0, 1, 18, 39, 63}) {
        hash = hash * 0x9e3779b97f4a7c15 + key.addresses[lane];
    }
    return hash;
}

void LdsTally::count(const Access& access) {
    Key key; // NOLINT(*-member-init): filled next
    key.active = access.lanes | access.invalid;
    for (unsigned lane = 0; lane < lane_count; ++lane) {
        key.addresses[lane] = static_cast<std::uint32_t>((*access.addresses)[lane]);
    }
    for_each_lane(~key.active, [&](unsigned lane) { key.addresses[lane] = 0; });
    add(key, 1);
}

void LdsTally::add(const Key& key, std::uint64_t times) {
    if (const auto found = kept_.find(key); found != kept_.end()) {
        found->second += times;
    } else if (kept_.size() < most_patterns) {
        kept_.emplace(key, times);
    } else {
        add_cost(not_kept_, key, times);
    }
}

void LdsTally::add(const LdsTally& other) {
    for (const auto& [key, times] : other.kept_) {
        add(key, times);
    }
    for (const auto count : {&LdsCounts::accesses, &LdsCounts::conflicts, &LdsCounts::unaligned_stall,
                             &LdsCounts::cycles, &LdsCounts::misaligned}) {
        not_kept_.*count += other.not_kept_.*count;
    }
}

void LdsTally::add_cost(LdsCounts& counts, const Key& key, std::uint64_t times) const {
    const gpu::LdsCost cost = gpu::lds_cost(rule_, key.addresses, key.active);
    counts.accesses += times;
    counts.conflicts += times * cost.conflicts;
    counts.unaligned_stall += times * cost.unaligned_stall;
    counts.cycles += times * cost.cycles;
    counts.misaligned += cost.misaligned ? times : 0;
}

LdsCounts LdsTally::counts() const {
    LdsCounts counts = not_kept_;
    for (const auto& [key, times] : kept_) {
        add_cost(counts, key, times);
    }
    return counts;
}

LdsPatterns LdsTally::patterns() const {
    LdsPatterns patterns;
    patterns.reserve(kept_.size());
    for (const auto& [key, times] : kept_) {
        patterns.push_back({key.addresses, key.active, times});
    }
    std::ranges::sort(patterns, {},
                      [](const report::LdsPattern& each) { return std::tie(each.addresses, each.active); });
    return patterns;
}

} // namespace ckit::sim
