// Finds two waves of one dispatch that use the same global bytes with nothing to order them, or with a flag between
// them and no fence.
//
// Memory has a stamp for its last write, a read and an atomic: one for a whole line of 64 bytes where an access takes
// all of it, as nearly all do. Otherwise the line is split until the dispatch ends, and each dword has a stamp.
#pragma once

#include "sim/check/ordering.hpp"

namespace ckit::sim::check {

/// Whether the kernel has an atomic or volatile read of global memory, or a fence that makes a plain one fresh, or
/// calls a function that may.
bool may_read_flags(const Launch& launch);

/// What the workgroups of a dispatch share. All members may be called from any thread.
class Grid {
public:
    using Split = std::array<std::uint64_t, Shadow::line_bytes / 4>;

    /// `serial` is the first workgroup's number in stamps.
    Grid(const Dispatch& dispatch, std::uint32_t serial, const ShadowList& shadows, bool has_flag_reads);

    bool is_current(Stamp stamp) const { return stamp.workgroup() - first_serial < serial_count; }

    /// A short name for an instruction. Nothing once they have run out.
    std::optional<unsigned> site_of(const InstructionInfo& info);
    const InstructionInfo& at_site(unsigned site) const { return *std::atomic_ref(sites_[site]).load(); }

    /// The stamps of a line's dwords, or null if it has one for all.
    Split* split_of(Stamp line) const {
        return line.bytes() == 0 && is_current(line) ? &splits_[line.split_index()] : nullptr;
    }

    /// Gives the line a stamp for each dword, unless it has. Null if there is no room.
    Split* split(std::uint64_t& line);

    std::uint32_t first_serial;
    std::uint32_t serial_count; ///< workgroups past this many are not checked
    bool reads_flags;           ///< the kernel has code that could
    Flags flags;

private:
    ZeroPages<const InstructionInfo*> sites_{Stamp::site_count};
    std::uint64_t most_splits_;
    ZeroPages<Split> splits_;
    alignas(64) std::atomic<std::uint64_t> split_count_ = 0;
};

class GlobalRaces {
public:
    GlobalRaces(Reporter& reporter, const Workgroup& group, Grid& grid, std::span<const Waits> waits);

    /// For a cache operation, or the barrier of the grid.
    void fence(const Wave& wave, const InstructionInfo& info);
    void access(const Wave& wave, const InstructionInfo& info, const Access& access, std::span<const Run> runs);

    /// A store is stamped once its data has landed, so that whoever sees the stamp can compare values.
    void after(const Wave& wave, const InstructionInfo& info) {
        if (!stores_.empty()) {
            finish_stores(info);
        }
        ordering_.finish_acquisition(wave, info);
        if (info.joins_grid) {
            ordering_.invalidate();
        }
    }

    void barrier() { ordering_.barrier(); }
    void read_lds_flag(const Wave& wave) { ordering_.join(wave); }

private:
    /// The part of an access that lies in one dword.
    struct Piece {
        Shadow* shadow;
        std::uint64_t dword;
        unsigned bytes;

        std::uint64_t line() const { return dword / (Shadow::line_bytes / 4); }
        std::uint64_t first_byte() const { return 4 * dword + std::countr_zero(bytes); }
    };

    /// Of consecutive cells.
    struct Store {
        std::uint64_t* cells;
        unsigned count;
        unsigned bytes;
    };

    /// A store that met another wave's access, and is judged when its value is known.
    struct Suspect {
        Piece piece;
        std::array<Stamp, 3> rivals; ///< by use
        std::uint32_t old = 0;
    };

    static std::uint32_t value_of(const Piece& piece, unsigned bytes);
    bool is_rival(Stamp stamp, unsigned bytes) const;
    bool is_clear(const Shadow& shadow, std::uint64_t line, Shadow::Use use) const;
    Stamp find_rival(const Piece& piece, Shadow::Use use) const;

    void take_run(const InstructionInfo& info, const Run& run, Shadow::Use use);
    void take_dwords(const InstructionInfo& info, const Run& part, Shadow::Use use, bool may_race);
    void look_for_rivals(const InstructionInfo& info, const Piece& piece, Shadow::Use use);
    void stamp(std::uint64_t& cell, unsigned bytes, Shadow::Use use);
    void stamp_store(std::uint64_t& cell, unsigned bytes);
    void finish_stores(const InstructionInfo& info);
    void check(const InstructionInfo& info, Shadow::Use use, const Piece& piece, const std::array<Stamp, 3>& rivals);

    void report_race(const InstructionInfo& info, Shadow::Use use, const Piece& piece, Stamp rival,
                     Shadow::Use rival_use);
    void report_missing_release(const InstructionInfo& info, const Piece& piece, Stamp write,
                                const InstructionInfo& flag, bool in_l2);
    void report_missing_acquire(const InstructionInfo& info, const Piece& piece, Stamp write,
                                const InstructionInfo& flag);
    std::string workgroup_name(std::uint32_t serial) const;

    Reporter& reporter_;
    const Workgroup& group_;
    Grid& grid_;
    std::uint32_t serial_;
    std::uint32_t dispatch_; ///< counted from 1
    bool is_checked_;
    Ordering ordering_;

    // Of the instruction that is executing.
    Stamp own_; ///< without bytes
    std::vector<Store> stores_;
    std::vector<Suspect> suspects_;
};

} // namespace ckit::sim::check
