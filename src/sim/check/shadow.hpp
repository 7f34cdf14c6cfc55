// Shadow memory: what the checkers remember of global memory. For each line of 64 bytes it has a word that says which
// bytes were written, and a stamp for each kind of use. Only the parts that a kernel touches take memory.
#pragma once

#include "sim/check/sparse_words.hpp"
#include "sim/check/tags.hpp"
#include "sim/observer.hpp"

#include <atomic>

namespace ckit::sim::check {

/// Of one allocation. Offsets count from its start.
class Shadow {
public:
    enum Use : std::uint8_t { read, write, atomic };

    static constexpr unsigned line_bytes = 64;

    explicit Shadow(const Allocation& allocation);

    bool holds(std::uint64_t byte) const { return byte - address < size; }

    /// Host memory is not kept in a GPU's caches.
    bool is_cached() const {
        return kind == MemoryKind::device || kind == MemoryKind::mapped || kind == MemoryKind::image;
    }

    bool is_written(std::uint64_t offset) const {
        return all_written || (written_.get(offset / line_bytes) >> offset % line_bytes & 1) != 0;
    }
    bool is_written(std::uint64_t offset, std::uint64_t bytes) const;
    void set_written(std::uint64_t offset, std::uint64_t bytes, bool written);
    void copy_written(std::uint64_t offset, const Shadow& source, std::uint64_t source_offset, std::uint64_t bytes);

    /// A tag for each byte. They are all `no_tag` unless `has_nan`.
    Tag* nan_tags(std::uint64_t offset) const { return &nan_tags_[offset]; }

    std::uint64_t& stamp(Use use, std::uint64_t line) { return stamps_.at(use * line_count_ + line); }
    std::uint64_t read_stamp(Use use, std::uint64_t line) const { return stamps_.get(use * line_count_ + line); }
    void forget_stamps() { stamps_.clear(); }

    std::uint64_t address;
    std::uint64_t size;
    std::uint64_t number;
    MemoryKind kind;

    /// The host writes all but device memory unseen, so that counts as written.
    std::atomic<bool> all_written;
    std::atomic<bool> has_nan = false;
    std::atomic<bool> has_flags = false;                       ///< a workgroup has released through one of its bytes
    std::array<std::atomic<std::uint32_t>, 3> last_dispatch{}; ///< by use, counted from 1
    std::atomic<std::uint32_t> last_atomic_load = 0;           ///< the same, for an atomic or volatile load

private:
    std::uint64_t line_count_;
    SparseWords written_;
    SparseWords stamps_;
    ZeroPages<Tag> nan_tags_;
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
