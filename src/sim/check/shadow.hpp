// What the checkers remember of global memory: a tag for each byte, and three stamps for each dword.
#pragma once

#include "sim/check/tags.hpp"
#include "sim/check/zero_pages.hpp"
#include "sim/observer.hpp"

#include <atomic>

namespace ckit::sim::check {

/// Of one allocation.
struct Shadow {
    enum Use : std::uint8_t { read, write, atomic };

    /// In `tags`, beside those of NaNs. It is the other way round from registers, so that new pages need no filling.
    static constexpr Tag unwritten = 0;
    static constexpr Tag written = 1;

    explicit Shadow(const Allocation& allocation);

    bool holds(std::uint64_t byte) const { return byte - address < size; }
    Tag* tags_at(std::uint64_t byte) const { return &tags[byte - address]; }
    bool needs_tags() const { return !all_written || has_nan; }

    /// Indexed by (byte - address) / 4.
    std::uint64_t* stamps(Use use) const { return &all_stamps[use * (size / 4 + 1)]; }

    std::uint64_t address;
    std::uint64_t size;
    std::uint64_t number;
    MemoryKind kind;

    /// The host writes all but device memory unseen, so that counts as written.
    std::atomic<bool> all_written;
    std::atomic<bool> has_nan = false;
    ZeroPages<Tag> tags;

    std::array<std::atomic<std::uint64_t>, 3> last_dispatch{}; ///< for each use, counted from 1
    ZeroPages<std::uint64_t> all_stamps;
};

/// The shadows at one moment, by address.
using ShadowList = std::vector<std::shared_ptr<Shadow>>;

/// Null for the runtime's own memory.
Shadow* find_shadow(const ShadowList& shadows, std::uint64_t address);

/// Calls `visit(shadow, lanes)` for each allocation that the access reaches.
template <typename Visit>
void for_each_shadow(const ShadowList& shadows, const Access& access, Visit visit) {
    for (LaneMask left = access.lanes; left != 0;) {
        Shadow* const shadow = find_shadow(shadows, (*access.addresses)[std::countr_zero(left)]);
        LaneMask lanes = left & (0 - left);
        if (shadow != nullptr) {
            for_each_lane(left,
                          [&](unsigned lane) { lanes |= LaneMask{shadow->holds((*access.addresses)[lane])} << lane; });
            visit(*shadow, lanes);
        }
        left &= ~lanes;
    }
}

/// All members may be called from any thread.
class Shadows {
public:
    void add(const Allocation& allocation);
    void remove(const Allocation& allocation);
    std::shared_ptr<const ShadowList> list();

private:
    std::mutex mutex_;
    std::map<std::uint64_t, std::shared_ptr<Shadow>> shadows_;
    std::shared_ptr<const ShadowList> list_; ///< null after a change
};

} // namespace ckit::sim::check
