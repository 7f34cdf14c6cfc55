#include "sim/check/shadow.hpp"

#include "sim/simd.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

/// A large allocation may be a pool or a table of which little is used.
SparseWords::Layout layout_for(std::uint64_t bytes) {
    constexpr std::uint64_t most_dense_bytes = 64 << 20;
    return bytes <= most_dense_bytes ? SparseWords::Layout::dense : SparseWords::Layout::sparse;
}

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

/// Calls `visit(line, bits)` with the bytes of each line that the range takes, until it returns false.
template <typename Visit>
bool all_lines(std::uint64_t offset, std::uint64_t bytes, Visit visit) {
    for (const std::uint64_t end = offset + bytes; offset < end;) {
        const unsigned first = offset % Shadow::line_bytes;
        const unsigned count = std::min<std::uint64_t>(Shadow::line_bytes - first, end - offset);
        if (!visit(offset / Shadow::line_bytes, ~std::uint64_t{0} >> (Shadow::line_bytes - count) << first)) {
            return false;
        }
        offset += count;
    }
    return true;
}

} // namespace

Shadow::Shadow(const Allocation& allocation)
    : address(allocation.address), size(allocation.size), number(allocation.number), kind(allocation.kind),
      all_written(kind != MemoryKind::device), line_count_(size / line_bytes + 1),
      written_(line_count_, layout_for(size)), stamps_(3 * line_count_, layout_for(size)), nan_tags_(size) {}

bool Shadow::is_written(std::uint64_t offset, std::uint64_t bytes) const {
    return all_written || all_lines(offset, bytes, [&](std::uint64_t line, std::uint64_t bits) {
               return (written_.get(line) & bits) == bits;
           });
}

// Workgroups on other threads may write the rest of a line.
void Shadow::set_written(std::uint64_t offset, std::uint64_t bytes, bool written) {
    all_lines(offset, all_written ? 0 : bytes, [&](std::uint64_t line, std::uint64_t bits) {
        const std::atomic_ref word(written_.at(line));
        if (written && bits == ~std::uint64_t{0}) {
            word.store(bits, std::memory_order_relaxed);
        } else if ((word.load(std::memory_order_relaxed) & bits) != (written ? bits : 0)) {
            written ? word.fetch_or(bits) : word.fetch_and(~bits);
        }
        return true;
    });
}

void Shadow::copy_written(std::uint64_t offset, const Shadow& source, std::uint64_t source_offset,
                          std::uint64_t bytes) {
    for (std::uint64_t done = 0; done < bytes;) {
        const std::uint64_t from = source_offset + done;
        const std::uint64_t rest =
            source.all_written ? ~0ULL : source.written_.get(from / line_bytes) >> from % line_bytes;
        const bool written = (rest & 1) != 0;
        const auto alike = std::min<std::uint64_t>({static_cast<unsigned>(std::countr_zero(written ? ~rest : rest)),
                                                    line_bytes - from % line_bytes, bytes - done});
        set_written(offset + done, alike, written);
        done += alike;
    }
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
