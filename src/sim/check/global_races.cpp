#include "sim/check/global_races.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

constexpr std::uint8_t last_phase = 255;
constexpr unsigned whole = 0xf;
constexpr std::array present_verbs = {"reads", "writes", "atomically writes"};
constexpr std::array past_verbs = {"read", "wrote", "atomically wrote"};

template <typename T>
T load(T& cell) {
    return std::atomic_ref(cell).load(std::memory_order_acquire);
}

template <typename T>
void store(T& cell, T value) {
    std::atomic_ref(cell).store(value, std::memory_order_release);
}

Shadow::Use use_of(const Facts& facts, const Access& access) {
    if (access.kind == AccessKind::load) {
        return Shadow::read;
    }
    return facts.synchronises() ? Shadow::atomic : Shadow::write;
}

std::string workgroup_name(const Dispatch& dispatch, std::uint64_t number) {
    const Extent& grid = dispatch.workgroups;
    return fmt::format("workgroup ({},{},{})", number % grid[0], number / grid[0] % grid[1],
                       number / grid[0] / grid[1]);
}

} // namespace

GlobalRaces::GlobalRaces(Reporter& reporter, const Workgroup& group, GridOrder& order, const FactsTable& facts)
    : reporter_(reporter), group_(group), order_(order), facts_(facts), serial_(order.first_serial + group.number),
      dispatch_(group.dispatch->number + 1), workgroup_count_(group.dispatch->workgroup_count()) {}

std::uint32_t GlobalRaces::value_of(const Piece& piece, unsigned bytes) {
    const auto* data = reinterpret_cast<const volatile std::uint8_t*>(piece.shadow->address + 4 * piece.dword);
    std::uint32_t value = 0;
    for_each_lane(piece.bytes & bytes, [&](unsigned byte) { value |= std::uint32_t{data[byte]} << (8 * byte); });
    return value;
}

bool GlobalRaces::is_rival(Stamp stamp, unsigned bytes) const {
    return is_current(stamp) && ((stamp.workgroup() == serial_ ? stamp.shared() : stamp.bytes()) & bytes) != 0;
}

bool GlobalRaces::is_ordered(Stamp stamp) const {
    if (acquired_ == 0 || stamp.workgroup() == serial_) { // the rival's own stamp was not kept
        return acquired_ != 0;
    }
    GridOrder::Releases& releases = order_.releases[stamp.workgroup() - order_.first_serial];
    return load(releases.count) > stamp.phase() && load(releases.first_time) <= acquired_;
}

/// Whether the line holds nothing that this use could race with.
bool GlobalRaces::is_clear(const Shadow& shadow, std::uint64_t line, Shadow::Use use) const {
    for (const Shadow::Use other : {Shadow::read, Shadow::atomic, Shadow::write}) {
        const bool matters = (other != use || use == Shadow::write) && shadow.last_dispatch[other] == dispatch_;
        if (matters && (is_rival({load(shadow.line_stamp(other, line))}, whole) ||
                        load(shadow.split_in(other, line)) == dispatch_)) {
            return false;
        }
    }
    return true;
}

GlobalRaces::Stamp GlobalRaces::find_rival(const Piece& piece, Shadow::Use use) const {
    if (load(piece.shadow->split_in(use, piece.line())) == dispatch_) {
        const Stamp stamp{load(piece.shadow->dword_stamp(use, piece.dword))};
        if (is_rival(stamp, piece.bytes)) {
            return stamp;
        }
        if (use == Shadow::write && is_current(stamp) && (stamp.bytes() & piece.bytes) != 0) {
            return {}; // it is later than the line's
        }
    }
    const Stamp stamp{load(piece.shadow->line_stamp(use, piece.line()))};
    return is_rival(stamp, piece.bytes) ? stamp : Stamp{};
}

void GlobalRaces::access(const Facts& facts, const Access& access, std::span<const Run> runs) {
    if (facts.polls || workgroup_count_ == 1) {
        return;
    }
    own_stamp_ = std::uint64_t{serial_} << 32 | std::uint64_t{facts.site} << 16 | std::uint64_t{phase_} << 8;
    const Shadow::Use use = use_of(facts, access);
    for (const Run& run : runs) {
        take_run(facts, run, use);
    }
}

void GlobalRaces::take_run(const Facts& facts, const Run& run, Shadow::Use use) {
    Shadow& shadow = *run.shadow;
    if (shadow.last_dispatch[use] != dispatch_) {
        shadow.last_dispatch[use] = dispatch_;
    }
    // Most allocations are only read or only written, and a read of those has nothing to look for.
    const bool has_other_uses =
        shadow.last_dispatch[(use + 1) % 3] == dispatch_ || shadow.last_dispatch[(use + 2) % 3] == dispatch_;
    const bool may_race = has_other_uses || use == Shadow::write;

    constexpr unsigned stamps_ahead = 32; // those of a later wave, if the kernel streams through memory
    __builtin_prefetch(&shadow.line_stamp(use, run.offset / Shadow::line_bytes) + stamps_ahead);

    const std::uint64_t end = run.offset + run.size;
    for (std::uint64_t at = run.offset; at < end;) {
        const std::uint64_t line = at / Shadow::line_bytes;
        if (at % Shadow::line_bytes == 0 && at + Shadow::line_bytes <= end &&
            (!may_race || is_clear(shadow, line, use))) {
            stamp(shadow.line_stamp(use, line), whole, use);
            at += Shadow::line_bytes;
            continue;
        }
        if (load(shadow.split_in(use, line)) != dispatch_) {
            store(shadow.split_in(use, line), dispatch_);
        }
        const unsigned size = std::min(4 - at % 4, end - at);
        const Piece piece{&shadow, at / 4, ((1U << size) - 1) << (at % 4)};
        if (may_race) {
            look_for_rivals(facts, piece, use);
        }
        stamp(shadow.dword_stamp(use, piece.dword), piece.bytes, use);
        at += size;
    }
}

// The write is looked at last: a workgroup that wrote a value and read it back must not be seen to have only read it.
void GlobalRaces::look_for_rivals(const Facts& facts, const Piece& piece, Shadow::Use use) {
    std::array<Stamp, 3> rivals;
    for (const Shadow::Use other : {Shadow::read, Shadow::atomic, Shadow::write}) {
        rivals[other] = other != use || use == Shadow::write ? find_rival(piece, other) : Stamp{};
    }
    if (!rivals[Shadow::read] && !rivals[Shadow::atomic] && !rivals[Shadow::write]) {
        return;
    }
    if (use == Shadow::write) {
        suspects_.push_back({piece, rivals, value_of(piece, rivals[Shadow::write].bytes())});
        return;
    }
    if (rivals[Shadow::write].shared() != 0) {
        rivals[Shadow::write] = {}; // several workgroups wrote that value, and this may be one of them
    }
    check(facts, use, piece, rivals);
}

inline void GlobalRaces::stamp(std::uint64_t& cell, unsigned bytes, Shadow::Use use) {
    if (use == Shadow::write) {
        stores_.emplace_back(&cell, bytes);
        return;
    }
    const Stamp first{load(cell)};
    std::uint64_t bits = own_stamp_ | bytes;
    if (is_current(first)) {
        bits = first.bits | (first.workgroup() == serial_ ? bytes : (first.bytes() & bytes) << 4);
    }
    if (bits != first.bits) {
        store(cell, bits);
    }
}

void GlobalRaces::stamp_store(const Store& store) const {
    const std::atomic_ref cell(*store.cell);
    Stamp last{cell.load(std::memory_order_relaxed)};
    std::uint64_t bits = 0;
    do {
        bits = own_stamp_ | store.bytes;
        if (last.workgroup() == serial_) {
            bits |= last.bits & 0xff;
        } else if (is_rival(last, store.bytes) && !is_ordered(last)) {
            bits |= (last.bytes() & store.bytes) << 4;
        }
    } while (!cell.compare_exchange_weak(last.bits, bits));
}

void GlobalRaces::finish_stores(const Facts& facts) {
    for (const auto& [piece, rivals, old] : suspects_) {
        const Stamp write = rivals[Shadow::write];
        if (!write || old != value_of(piece, write.bytes())) {
            check(facts, Shadow::write, piece, rivals);
        } else if (std::uint64_t& cell = piece.shadow->dword_stamp(Shadow::write, piece.dword);
                   !is_current({load(cell)})) {
            store(cell, write.bits); // it was the line's, and the stamp that follows must see it
        }
    }
    for (const Store& store : stores_) {
        stamp_store(store);
    }
    suspects_.clear();
    stores_.clear();
}

void GlobalRaces::check(const Facts& facts, Shadow::Use use, const Piece& piece, const std::array<Stamp, 3>& rivals) {
    for (const Shadow::Use other : {Shadow::read, Shadow::write, Shadow::atomic}) {
        const Stamp rival = rivals[other];
        if (rival && !is_ordered(rival) &&
            need_order(facts, use != Shadow::read, facts_.at_site(rival.site()), other != Shadow::read)) {
            report(facts, use, piece, rival, other);
        }
    }
}

void GlobalRaces::report(const Facts& facts, Shadow::Use use, const Piece& piece, Stamp rival, Shadow::Use rival_use) {
    const Facts& other = facts_.at_site(rival.site());
    reporter_.report(Kind::global_race, facts, other.address(), 1, [&] {
        const Dispatch& dispatch = *group_.dispatch;
        const Place other_place = reporter_.place(other);
        const std::string who = rival.workgroup() == serial_
                                    ? "another workgroup"
                                    : workgroup_name(dispatch, rival.workgroup() - order_.first_serial);
        return Sighting{
            reporter_.place(facts), other_place,
            fmt::format("{} {} byte {} of allocation {}, which {} {} at {}, with nothing to order them",
                        workgroup_name(dispatch, group_.number), present_verbs.at(use),
                        4 * piece.dword + std::countr_zero(piece.bytes), piece.shadow->number, who,
                        past_verbs.at(rival_use), other_place.name),
            "give each workgroup its own bytes, use atomics, or move the second step to a kernel of its own"};
    });
}

// The count stops one above the last phase, so that every stamp can be released.
void GlobalRaces::release() {
    GridOrder::Releases& releases = order_.releases[group_.number];
    if (releases.count == 0) {
        store(releases.first_time, ++order_.clock);
    }
    store(releases.count, phase_ + 1U);
    phase_ = std::min<unsigned>(phase_ + 1U, last_phase);
}

void GlobalRaces::acquire() {
    acquired_ = order_.clock;
}

} // namespace ckit::sim::check
