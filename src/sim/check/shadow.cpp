#include "sim/check/shadow.hpp"

#include "sim/simd.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

CKIT_INLINE void find_gaps(const Access& access, std::uint64_t& gaps) {
    const auto& addresses = *access.addresses;
    const std::uint64_t bytes = access.bytes;
    std::uint64_t expected = addresses[0];
    std::uint64_t found = 0;
    for (unsigned lane = 0; lane < lane_count; ++lane, expected += bytes) {
        found |= addresses[lane] ^ expected;
    }
    gaps = found;
}

bool is_one_run(const Access& access) {
    static const auto find = simd<find_gaps>();
    std::uint64_t gaps = access.consecutive ? 0 : 1;
    if (!access.consecutive && access.lanes == all_lanes) {
        find(access, gaps);
    }
    return gaps == 0;
}

} // namespace

Shadow::Shadow(const Allocation& allocation)
    : address(allocation.address), size(allocation.size), number(allocation.number), kind(allocation.kind),
      all_written(kind != MemoryKind::device), tags(size), line_stamps(3 * line_count()), split_lines(3 * line_count()),
      dwords(3 * (size / 4 + 1)) {
    tags.prefer_large_pages();
    line_stamps.prefer_large_pages();
}

Shadow* find_shadow(const ShadowList& shadows, std::uint64_t address) {
    const auto next = std::ranges::upper_bound(shadows, address, {}, &Shadow::address);
    return next != shadows.begin() && next[-1]->holds(address) ? next[-1].get() : nullptr;
}

void find_runs(const ShadowList& shadows, const Access& access, Shadow*& guess, std::vector<Run>& runs) {
    runs.clear();
    if (access.lanes == 0) {
        return;
    }
    const auto& addresses = *access.addresses;
    if (const std::uint64_t first = addresses[std::countr_zero(access.lanes)];
        guess == nullptr || !guess->holds(first)) {
        guess = find_shadow(shadows, first);
    }
    Shadow* shadow = guess;
    if (shadow != nullptr && is_one_run(access) && shadow->holds(addresses.back())) {
        runs.emplace_back(shadow, addresses[0] - shadow->address, lane_count * access.bytes, all_lanes);
        return;
    }
    for (LaneMask left = access.lanes; left != 0;) {
        const std::uint64_t start = addresses[std::countr_zero(left)];
        shadow = shadow != nullptr && shadow->holds(start) ? shadow : find_shadow(shadows, start);
        const std::uint64_t room = shadow != nullptr ? shadow->address + shadow->size - start : 1;
        const LaneMask before = left;
        std::uint64_t size = 0;
        for (; left != 0; left &= left - 1) {
            const std::uint64_t offset = addresses[std::countr_zero(left)] - start;
            if (offset > size || offset >= room) {
                break;
            }
            size = std::max(size, offset + access.bytes);
        }
        if (shadow != nullptr) {
            runs.emplace_back(shadow, start - shadow->address, static_cast<unsigned>(size), before & ~left);
        }
    }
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
