// What orders one workgroup's accesses to global memory after those of others: its barriers, the flags that it writes
// and reads, and its fences.
//
// A flag gives order, but data also has to get through the caches. The rules are those of LLVM's memory model:
//  - the writer waits for its stores before it writes the flag, and where each die has an L2 cache of its own (gfx942,
//    gfx950) writes that back, unless the stores went past it;
//  - the reader invalidates its caches after it has read the flag, unless its loads go past them.
// One wave's fence serves for all that a barrier has ordered before it.
#pragma once

#include "sim/check/flags.hpp"
#include "sim/check/shadow.hpp"
#include "sim/check/waits.hpp"

namespace ckit::sim::check {

class Ordering {
public:
    /// `serial` is the workgroup's number in stamps. `waits` has an entry for each wave.
    Ordering(Flags& flags, std::uint32_t serial, std::span<const Waits> waits)
        : flags_(flags), serial_(serial), waits_(waits) {}

    /// For an access that is being made.
    Tick now() {
        tick_is_used_ = true;
        return tick_;
    }

    void barrier() { ordered_from_.fill(advance()); }

    /// The wave has read a flag in any memory. Within a workgroup, that orders it after all that has happened.
    void join(const Wave& wave) { ordered_from_[wave.number] = advance(); }

    void stored(const Wave& wave, const InstructionInfo& info, Stamp stamp);
    void write_back(const Wave& wave);
    void invalidate() { ++invalidations_; }

    /// Other workgroups run on other threads, so a release comes before its flag moves, and an acquisition after it has
    /// been read. Without an access, the flag is the barrier of the whole grid.
    void release(const Wave& wave, const InstructionInfo& info, const Access* access, std::span<const Run> runs);
    void prepare_acquisition(const Access* access, std::span<const Run> runs);
    void finish_acquisition(const Wave& wave, const InstructionInfo& info) {
        if (!keys_.empty()) {
            acquire(wave, info);
        }
    }

    bool has_acquired() const { return !heard_.empty(); }

    /// For an access by this workgroup.
    bool is_after(Stamp earlier, unsigned wave) const { return is_before(earlier.tick(), ordered_from_[wave]); }

    struct Needs {
        bool wait = false;
        bool write_back = false;
        bool invalidation = false;

        bool operator==(const Needs&) const = default;
    };

    struct Verdict {
        bool is_ordered = false;
        const InstructionInfo* unfenced_write = nullptr; ///< of the flag, if the release is missing
        const InstructionInfo* unfenced_read = nullptr;  ///< of the flag, if the acquire is missing
        Flags::Key flag = 0;                             ///< that was read
    };

    /// For an access by another workgroup.
    Verdict judge(Stamp earlier, unsigned wave, Needs needs);

private:
    struct Acquisition {
        const InstructionInfo* info;
        std::size_t count;
        std::uint64_t invalidations; ///< before it
        Tick tick;
        unsigned wave;
    };

    struct Store {
        Ticket ticket;
        Stamp stamp;
    };

    struct Judged {
        std::uint64_t stamp = 0;
        unsigned wave = 0;
        Needs needs;
        std::array<std::uint64_t, 3> state{};
        Verdict verdict;
    };

    Tick advance();
    void acquire(const Wave& wave, const InstructionInfo& info);
    void forget_finished_stores();
    const Acquisition* last_acquisition(const Flag* flag, unsigned wave, bool fenced) const;
    Verdict find_verdict(Stamp earlier, unsigned wave, Needs needs);

    Flags& flags_;
    std::uint32_t serial_;
    std::span<const Waits> waits_;

    Tick tick_ = 0;
    bool tick_is_used_ = false;
    std::array<Tick, most_waves> ordered_from_{}; ///< each wave is ordered after what the others did before this
    std::array<Tick, most_waves> written_back_{};
    std::uint64_t invalidations_ = 0;
    std::vector<Store> stores_; ///< that may not have been waited for
    std::size_t release_count_ = 0;

    std::vector<Flags::Key> keys_; ///< that the executing instruction reads
    std::vector<const Shadow*> read_shadows_;
    std::vector<const Flag*> heard_;
    std::unordered_map<const Flag*, std::vector<Acquisition>> acquisitions_;
    std::uint64_t acquisition_count_ = 0;
    std::size_t search_budget_ = 1 << 16;
    Judged last_judged_; ///< neighbouring bytes have the same stamp
};

} // namespace ckit::sim::check
