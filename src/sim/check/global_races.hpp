// Finds two workgroups of one dispatch that use the same global bytes with nothing to order them.
//
// Memory has a stamp for its last write, its first read and its first atomic: one for a whole line of 64 bytes where an
// access takes all of it, as nearly all do, and otherwise one for each dword. A workgroup releases what it has
// done so far with an atomic, a coherent store or a fence, and acquires all that was released by taking an atomic's
// result or by a coherent load. Which flag was used is not followed, so a hand-off is never taken for a race.
#pragma once

#include "sim/check/findings.hpp"
#include "sim/check/shadow.hpp"

namespace ckit::sim::check {

/// What the workgroups of a dispatch share.
struct GridOrder {
    struct Releases {
        std::uint32_t count;
        std::uint64_t first_time;
    };

    GridOrder(const Dispatch& dispatch, std::uint32_t serial)
        : first_serial(serial), releases(dispatch.workgroup_count()) {}

    /// Workgroups are numbered on from one dispatch to the next, so old stamps need no clearing.
    std::uint32_t first_serial;
    std::atomic<std::uint64_t> clock = 0; ///< counts first releases
    ZeroPages<Releases> releases;         ///< by workgroup
};

class GlobalRaces {
public:
    GlobalRaces(Reporter& reporter, const Workgroup& group, GridOrder& order, const FactsTable& facts);

    void access(const Facts& facts, const Access& access, std::span<const Run> runs);

    /// A store is stamped once its data has landed, so that whoever sees the stamp can compare values.
    void after(const Facts& facts) {
        if (!stores_.empty()) {
            finish_stores(facts);
        }
    }

    void release();
    void acquire();

private:
    /// From bit 0: the bytes of the dword, those of them that another workgroup also read or wrote with the same
    /// value, the workgroup's releases before the access, the instruction's site, and the workgroup's serial number.
    struct Stamp {
        std::uint64_t bits = 0;

        unsigned bytes() const { return bits & 0xf; }
        unsigned shared() const { return bits >> 4 & 0xf; }
        unsigned phase() const { return bits >> 8 & 0xff; }
        std::uint16_t site() const { return bits >> 16; }
        std::uint32_t workgroup() const { return bits >> 32; }
        explicit operator bool() const { return bits != 0; }
    };

    /// The part of an access that lies in one dword.
    struct Piece {
        Shadow* shadow;
        std::uint64_t dword;
        unsigned bytes;

        std::uint64_t line() const { return dword / (Shadow::line_bytes / 4); }
    };

    struct Store {
        std::uint64_t* cell;
        unsigned bytes;
    };

    /// A store that met another workgroup's access, and is judged when its value is known.
    struct Suspect {
        Piece piece;
        std::array<Stamp, 3> rivals; ///< by use
        std::uint32_t old = 0;
    };

    static std::uint32_t value_of(const Piece& piece, unsigned bytes);
    bool is_current(Stamp stamp) const { return stamp.workgroup() - order_.first_serial < workgroup_count_; }
    bool is_rival(Stamp stamp, unsigned bytes) const;
    bool is_ordered(Stamp stamp) const;
    bool is_clear(const Shadow& shadow, std::uint64_t line, Shadow::Use use) const;
    Stamp find_rival(const Piece& piece, Shadow::Use use) const;

    void take_run(const Facts& facts, const Run& run, Shadow::Use use);
    void look_for_rivals(const Facts& facts, const Piece& piece, Shadow::Use use);
    void stamp(std::uint64_t& cell, unsigned bytes, Shadow::Use use);
    void stamp_store(const Store& store) const;
    void finish_stores(const Facts& facts);
    void check(const Facts& facts, Shadow::Use use, const Piece& piece, const std::array<Stamp, 3>& rivals);
    void report(const Facts& facts, Shadow::Use use, const Piece& piece, Stamp rival, Shadow::Use rival_use);

    Reporter& reporter_;
    const Workgroup& group_;
    GridOrder& order_;
    const FactsTable& facts_;
    std::uint32_t serial_;
    std::uint32_t dispatch_; ///< counted from 1
    std::uint64_t workgroup_count_;
    std::uint8_t phase_ = 0;
    std::uint64_t acquired_ = 0; ///< the clock at the last acquisition

    // Of the instruction that is executing.
    std::uint64_t own_stamp_ = 0; ///< without bytes
    std::vector<Store> stores_;
    std::vector<Suspect> suspects_;
};

} // namespace ckit::sim::check
