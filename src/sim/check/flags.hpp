// The hand-offs between the workgroups of a dispatch, as a graph. A flag is a dword through which workgroups signal: it
// has a list of releases, and whoever reads it hears of all that are in the list by then. A release also passes on what
// its workgroup had heard.
#pragma once

#include "sim/check/instruction_info.hpp"
#include "sim/check/stamp.hpp"

#include <unordered_map>

namespace ckit::sim::check {

struct Release;

struct Flag {
    std::uint64_t key = 0;
    std::vector<const Release*> releases;
};

/// The first `count` releases of a flag.
struct Heard {
    const Flag* flag = nullptr;
    std::size_t count = 0;
};

/// What a wave had done, and made visible, when it wrote a flag.
struct Release {
    struct Store {
        unsigned site;
        Tick tick;
    };

    /// Whether the access, of the same workgroup, came before.
    bool covers(Stamp access) const { return is_before(access.tick(), is_own(access) ? tick : others_tick); }
    bool is_own(Stamp access) const { return access.wave() == wave || access.shared() != 0; }

    const InstructionInfo* info = nullptr;
    unsigned wave = 0;
    Tick tick = 0;
    Tick others_tick = 0;                        ///< the wave is ordered after what the others did before this
    std::array<Tick, most_waves> written_back{}; ///< for each wave, its stores before this have left the L2 cache
    std::vector<Store> unfinished;               ///< the wave's stores that no wait had covered

    // Set by Flags.
    std::uint32_t workgroup = 0;
    const Flag* flag = nullptr;
    std::size_t place = 0;       ///< in the flag's list
    std::size_t heard_count = 0; ///< of its workgroup's list
};

/// All members may be called from any thread.
class Flags {
public:
    /// A flag's address over 4, or any number that no address gives.
    using Key = std::uint64_t;

    /// A release that `replaces` takes the place of the wave's last one on that flag, if there is one.
    void release(std::uint32_t workgroup, std::span<const Key> keys, const Release& release, bool replaces);

    /// What the flags have to tell now. Those without a release are left out.
    std::vector<Heard> read(std::uint32_t workgroup, std::span<const Key> keys);

    enum class Reach : std::uint8_t { no, unpublished, yes };

    struct Answer {
        Reach reach = Reach::no;
        const InstructionInfo* writer = nullptr; ///< of the flag
        const Flag* flag = nullptr;              ///< of those in `heard`, the one that led there
    };

    struct Question {
        Stamp access;
        bool needs_wait = false;
        bool needs_write_back = false;
        std::function<std::size_t(const Flag*)> count_heard;
        std::span<const Flag* const> heard; ///< all for which that may be above 0
    };

    /// Whether a release that covers the access was heard of, and had made it visible. Each step through a third
    /// workgroup takes one from `budget`. When that is used up, an access that may be ordered counts as such.
    Answer ask(const Question& question, std::size_t& budget);

private:
    struct Member {
        std::vector<Release*> releases;
        std::vector<Heard> heard;
    };

    static Reach reach_of(const Release& release, const Question& question);
    Answer search(const Question& question, Answer best, std::size_t& budget);

    std::mutex mutex_;
    std::unordered_map<Key, Flag> flags_;
    std::unordered_map<std::uint32_t, Member> members_;
    std::deque<Release> releases_;
};

} // namespace ckit::sim::check
