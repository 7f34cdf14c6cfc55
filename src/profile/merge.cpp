#include "profile/merge.hpp"

#include <fmt/format.h>

#include <unordered_map>

namespace ckit::profile {
namespace {

/// Appends each item of `more`, or combines it with the one in `items` that has its key.
template <typename T, typename Key, typename Combine>
void merge_by(Key T::* key, std::vector<T>& items, std::vector<T>& more, Combine combine) {
    std::unordered_map<Key, std::size_t> places;
    for (std::size_t i = 0; i < items.size(); ++i) {
        places.emplace(items[i].*key, i);
    }
    for (T& item : more) {
        if (const auto [place, is_new] = places.emplace(item.*key, items.size()); is_new) {
            items.push_back(std::move(item));
        } else {
            combine(items[place->second], item);
        }
    }
}

template <typename T>
void fill(std::optional<T>& to, std::optional<T>& from) {
    if (!to) {
        to = std::move(from);
    }
}

void merge_context(Profile& sum, Profile& more) {
    sum.complete = sum.complete && more.complete;
    for (const std::string& text : more.notices) {
        notice(sum, text);
    }
    Counters ceilings = std::move(sum.device.ceilings);
    ceilings.merge(more.device.ceilings);
    if (sum.device.target.empty()) {
        sum.device = more.device;
    }
    sum.device.ceilings = std::move(ceilings);
}

void add_dispatches(Kernel& sum, Kernel& more) {
    if (sum.mean_workgroups && more.mean_workgroups) {
        const double share = static_cast<double>(more.dispatches) / (sum.dispatches + more.dispatches);
        *sum.mean_workgroups += share * (*more.mean_workgroups - *sum.mean_workgroups);
    }
    if (sum.time && more.time) {
        sum.time->add(*more.time);
    }
    fill(sum.time, more.time);
    fill(sum.resources, more.resources);
    sum.dispatches += more.dispatches;
    sum.counted_dispatches += more.counted_dispatches;
    report::add(sum.counters, more.counters);
    merge_by(&Instruction::address, sum.instructions, more.instructions,
             [](Instruction& to, const Instruction& from) { report::add(to.counters, from.counters); });
}

void fill_gaps(Kernel& sum, Kernel& pass) {
    fill(sum.time, pass.time);
    fill(sum.mean_workgroups, pass.mean_workgroups);
    fill(sum.resources, pass.resources);
    sum.dispatches = std::max(sum.dispatches, pass.dispatches);
    if (sum.counted_dispatches == 0) {
        sum.counted_dispatches = pass.counted_dispatches;
    } else if (pass.counted_dispatches != 0 && pass.counted_dispatches != sum.counted_dispatches) {
        sum.notes.push_back(fmt::format("one pass counted {} dispatches and another {}, so ratios of counters from "
                                        "different passes are off",
                                        sum.counted_dispatches, pass.counted_dispatches));
    }
    sum.counters.merge(pass.counters);
    if (sum.instructions.empty()) {
        sum.instructions = std::move(pass.instructions);
    }
}

} // namespace

void add_process(Profile& sum, Profile more) {
    merge_context(sum, more);
    merge_by(&Kernel::name, sum.kernels, more.kernels, add_dispatches);
    merge_by(&Activity::name, sum.activities, more.activities,
             [](Activity& to, const Activity& from) { to.time.add(from.time); });
}

void add_pass(Profile& sum, Profile pass) {
    merge_context(sum, pass);
    merge_by(&Kernel::name, sum.kernels, pass.kernels, fill_gaps);
    merge_by(&Activity::name, sum.activities, pass.activities, [](Activity&, const Activity&) {});
}

} // namespace ckit::profile
