// The order of kernels, lines and instructions where there is no time to rank them by.
#pragma once

#include "profile/profile.hpp"

#include <algorithm>

namespace ckit::profile {

/// Traced cycles, or a rough sum of the cycles for which the counted work keeps a CU's units busy.
double cost_of(const Counters& counters);

/// The `count` costliest lines or instructions, in their own order.
template <typename Item>
std::vector<const Item*> costliest_of(const std::vector<Item>& items, std::size_t count) {
    std::vector<std::pair<double, const Item*>> ranked;
    ranked.reserve(items.size());
    for (const Item& item : items) {
        ranked.emplace_back(-cost_of(item.counters), &item);
    }
    std::ranges::sort(ranked);
    std::vector<const Item*> chosen;
    for (std::size_t i = 0; i < std::min(count, ranked.size()); ++i) {
        chosen.push_back(ranked[i].second);
    }
    std::ranges::sort(chosen);
    return chosen;
}

void keep_costliest_instructions(Profile& profile, std::size_t count);

} // namespace ckit::profile
