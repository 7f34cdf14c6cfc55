// What the checkers remember of global memory: a tag for each byte, and stamps for each line and dword.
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

    static constexpr unsigned line_bytes = 64;

    std::uint64_t line_count() const { return size / line_bytes + 1; }

    /// Of the accesses that took a whole line.
    std::uint64_t& line_stamp(Use use, std::uint64_t line) const { return line_stamps[use * line_count() + line]; }

    /// The last dispatch that stamped one of the line's dwords.
    std::uint32_t& split_in(Use use, std::uint64_t line) const { return split_lines[use * line_count() + line]; }
    std::uint64_t& dword_stamp(Use use, std::uint64_t dword) const { return dwords[use * (size / 4 + 1) + dword]; }

    std::uint64_t address;
    std::uint64_t size;
    std::uint64_t number;
    MemoryKind kind;

    /// The host writes all but device memory unseen, so that counts as written.
    std::atomic<bool> all_written;
    std::atomic<bool> has_nan = false;
    ZeroPages<Tag> tags;

    std::array<std::atomic<std::uint32_t>, 3> last_dispatch{}; ///< by use, counted from 1
    ZeroPages<std::uint64_t> line_stamps;
    ZeroPages<std::uint32_t> split_lines;
    ZeroPages<std::uint64_t> dwords;
};

/// The shadows at one moment, by address.
using ShadowList = std::vector<std::shared_ptr<Shadow>>;

/// Null for the runtime's own memory.
Shadow* find_shadow(const ShadowList& shadows, std::uint64_t address);

/// Bytes that neighbouring lanes reach together. Most accesses are one run, or a few.
struct Run {
    Shadow* shadow = nullptr;
    std::uint64_t offset = 0; ///< in the allocation
    unsigned size = 0;
    LaneMask lanes = 0;
};

/// Replaces `runs` with those of a global access, without what lies in the runtime's own memory. `guess` is tried
/// first, and becomes the shadow of the first lane.
void find_runs(const ShadowList& shadows, const Access& access, Shadow*& guess, std::vector<Run>& runs);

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
