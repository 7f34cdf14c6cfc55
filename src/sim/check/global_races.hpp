// Finds two workgroups of one dispatch that use the same global bytes with nothing to order them.
//
// Each dword has a stamp for its last write, its first read and its first atomic. A workgroup releases what it has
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

    void access(const Facts& facts, const Access& access, Shadow& shadow, LaneMask lanes);

    /// A store is stamped once its data has landed, so that whoever sees the stamp can compare values.
    void after(const Facts& facts) {
        if (!stores_.empty()) {
            finish_stores(facts);
        }
    }

    void release();
    void acquire();

private:
    struct Stamp {
        std::uint32_t workgroup;
        std::uint16_t site;
        std::uint8_t phase; ///< the workgroup's releases before the access
        std::uint8_t bytes : 4;
        std::uint8_t shared : 4; ///< bytes that another workgroup also read, or wrote with the same value
    };

    /// The part of an access that lies in one dword.
    struct Piece {
        Shadow* shadow;
        std::uint64_t dword;
        unsigned bytes;
    };

    struct Store {
        Piece piece;
        Stamp write{}; ///< the rivals, where `workgroup` is not 0
        Stamp read{};
        Stamp atomic{};
        std::uint32_t old = 0;
    };

    static Stamp load(const Piece& piece, Shadow::Use use);
    static std::uint32_t value_of(const Piece& piece);
    bool is_current(Stamp stamp) const;
    bool is_rival(Stamp stamp, const Piece& piece) const;
    bool is_ordered(Stamp stamp) const;
    Stamp stamp_of(const Facts& facts, const Piece& piece) const;

    void share(const Facts& facts, const Piece& piece, Shadow::Use use, bool check_others);
    void begin_store(const Piece& piece, bool check_others);
    void finish_stores(const Facts& facts);
    void stamp_store(const Facts& facts, const Piece& piece);
    void check(const Facts& facts, Shadow::Use use, const Piece& piece, Stamp rival, Shadow::Use rival_use);

    Reporter& reporter_;
    const Workgroup& group_;
    GridOrder& order_;
    const FactsTable& facts_;
    std::uint32_t serial_;
    std::uint64_t workgroup_count_;
    std::uint8_t phase_ = 0;
    std::uint64_t acquired_ = 0; ///< the clock at the last acquisition
    std::vector<Store> stores_;
};

} // namespace ckit::sim::check
