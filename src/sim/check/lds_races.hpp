// Finds two waves that use the same LDS bytes with nothing to order them, whichever of them the simulator ran first.
//
// Every access gets a stamp: a serial number and its wave. A cell of LDS keeps the stamps of its last write and of
// the last reads by two different waves, so one comparison with the first stamp after the barrier clears nearly every
// access. Cells start 16 bytes wide, and are split when a narrower access comes.
//
// A barrier orders a write only once its wave has waited for it. A wave that polls a flag, or takes an atomic's
// result, is ordered after all that the others did before their last flag or atomic.
#pragma once

#include "sim/check/barriers.hpp"
#include "sim/check/stamp.hpp"
#include "sim/check/waits.hpp"

namespace ckit::sim::check {

class LdsRaces {
public:
    /// `waits` has an entry for each wave.
    LdsRaces(Reporter& reporter, const Workgroup& group, std::span<const Waits> waits, Barriers& barriers);

    /// `step` counts the wave's instructions since the barrier, and tells which of two accesses the code has first.
    void access(const Wave& wave, const InstructionInfo& info, const Access& access, std::uint64_t step);

    /// A write that met an earlier access is judged here, when its value is known.
    void after() {
        if (!suspects_.empty()) {
            judge_suspects();
        }
    }

    void barrier();

    /// For flags and atomics in any memory.
    void release(const Wave& wave);
    void acquire(const Wave& wave);

private:
    using Stamp = std::uint32_t;
    using Stamps = std::array<Stamp, most_waves>;

    struct Event {
        const InstructionInfo* info = nullptr;
        std::uint64_t step = 0;
        Ticket ticket;
        std::uint8_t wave = 0;
        bool writes = false;
        bool settled = false; ///< a barrier has ordered it before all that is to come
    };

    struct Cell {
        Stamp write = 0;
        Stamp read = 0; ///< atomics count as reads, since they too may share a cell
        Stamp other_read = 0;
        std::uint32_t equal_writers = 0; ///< a bit for each wave that wrote the same value again
    };

    struct Suspect {
        std::uint32_t cell = 0;
        Stamp stamp = 0;
        std::array<std::uint8_t, 16> old{};
    };

    static unsigned wave_of(Stamp stamp) { return stamp % most_waves; }
    Stamp stamp_at(std::size_t index) const { return first_ + static_cast<Stamp>(index) * most_waves; }
    const Event& event(Stamp stamp) const { return events_[(stamp - first_) / most_waves]; }

    Stamp add_event(const Event& event);
    void fit_cells(const Access& access);
    void read(const Access& access, Stamp stamp);
    void write(const Access& access, Stamp stamp);
    void check_read(std::uint32_t cell, Stamp stamp);
    void judge_suspects();
    bool races(Stamp earlier, Stamp stamp) const;
    void report_race(std::uint32_t cell, Stamp earlier, Stamp stamp);
    void report_unfinished(std::uint32_t cell, Stamp earlier, Stamp stamp);

    Reporter& reporter_;
    const Workgroup& group_;
    std::span<const Waits> waits_;
    Barriers& barriers_;

    unsigned cell_shift_ = 4;
    std::vector<Cell> cells_;
    std::vector<Event> events_; ///< from the oldest that is not settled
    Stamp first_ = most_waves;  ///< of events_[0]
    Stamp epoch_ = most_waves;  ///< the first after the last barrier
    bool has_atomics_ = false;  ///< since that barrier
    std::vector<Suspect> suspects_;

    Stamps departed_{}; ///< for each wave that left early, the first stamp after its last barrier
    bool has_departures_ = false;

    Stamps released_{};
    std::vector<Stamps> known_; ///< for each wave, the last stamp of each other wave that it is ordered after
};

} // namespace ckit::sim::check
