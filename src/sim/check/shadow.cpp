#include "sim/check/shadow.hpp"

#include <algorithm>

namespace ckit::sim::check {

Shadow::Shadow(const Allocation& allocation)
    : address(allocation.address), size(allocation.size), number(allocation.number), kind(allocation.kind),
      all_written(kind != MemoryKind::device), tags(size), all_stamps(3 * (size / 4 + 1)) {
    tags.prefer_large_pages();
    all_stamps.prefer_large_pages();
}

Shadow* find_shadow(const ShadowList& shadows, std::uint64_t address) {
    const auto next = std::ranges::upper_bound(shadows, address, {}, &Shadow::address);
    return next != shadows.begin() && next[-1]->holds(address) ? next[-1].get() : nullptr;
}

void Shadows::add(const Allocation& allocation) {
    if (allocation.kind == MemoryKind::internal) {
        return;
    }
    const std::lock_guard lock(mutex_);
    shadows_[allocation.address] = std::make_shared<Shadow>(allocation);
    list_ = nullptr;
}

void Shadows::remove(const Allocation& allocation) {
    const std::lock_guard lock(mutex_);
    shadows_.erase(allocation.address);
    list_ = nullptr;
}

std::shared_ptr<const ShadowList> Shadows::list() {
    const std::lock_guard lock(mutex_);
    if (list_ == nullptr) {
        ShadowList list;
        list.reserve(shadows_.size());
        for (const auto& [address, shadow] : shadows_) {
            list.push_back(shadow);
        }
        list_ = std::make_shared<const ShadowList>(std::move(list));
    }
    return list_;
}

} // namespace ckit::sim::check
