#include "sim/check/global_races.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

constexpr std::uint8_t last_phase = 255;
constexpr std::array present_verbs = {"reads", "writes", "atomically writes"};
constexpr std::array past_verbs = {"read", "wrote", "atomically wrote"};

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
      workgroup_count_(group.dispatch->workgroup_count()) {}

GlobalRaces::Stamp GlobalRaces::load(const Piece& piece, Shadow::Use use) {
    return std::bit_cast<Stamp>(
        std::atomic_ref(piece.shadow->stamps(use)[piece.dword]).load(std::memory_order_acquire));
}

std::uint32_t GlobalRaces::value_of(const Piece& piece) {
    const auto* data = reinterpret_cast<const volatile std::uint8_t*>(piece.shadow->address + 4 * piece.dword);
    std::uint32_t value = 0;
    for_each_lane(piece.bytes, [&](unsigned byte) { value |= std::uint32_t{data[byte]} << (8 * byte); });
    return value;
}

bool GlobalRaces::is_current(Stamp stamp) const {
    return stamp.workgroup - order_.first_serial < workgroup_count_;
}

bool GlobalRaces::is_rival(Stamp stamp, const Piece& piece) const {
    return is_current(stamp) && ((stamp.workgroup == serial_ ? stamp.shared : stamp.bytes) & piece.bytes) != 0;
}

bool GlobalRaces::is_ordered(Stamp stamp) const {
    if (acquired_ == 0 || stamp.workgroup == serial_) { // the rival's own stamp was not kept
        return acquired_ != 0;
    }
    GridOrder::Releases& releases = order_.releases[stamp.workgroup - order_.first_serial];
    return std::atomic_ref(releases.count).load() > stamp.phase &&
           std::atomic_ref(releases.first_time).load() <= acquired_;
}

GlobalRaces::Stamp GlobalRaces::stamp_of(const Facts& facts, const Piece& piece) const {
    return {serial_, facts.site, phase_, static_cast<std::uint8_t>(piece.bytes), 0};
}

void GlobalRaces::access(const Facts& facts, const Access& access, Shadow& shadow, LaneMask lanes) {
    if (facts.polls || workgroup_count_ == 1) {
        return;
    }
    const Shadow::Use use = use_of(facts, access);
    const std::uint64_t now = group_.dispatch->number + 1;
    if (shadow.last_dispatch[use] != now) {
        shadow.last_dispatch[use] = now;
    }
    // Most allocations are only read or only written, and then the other uses' stamps are not touched at all.
    const bool check_others = shadow.last_dispatch[(use + 1) % 3] == now || shadow.last_dispatch[(use + 2) % 3] == now;

    for_each_lane(lanes, [&](unsigned lane) {
        const std::uint64_t offset = (*access.addresses)[lane] - shadow.address;
        if (access.bytes > 16) { // a scalar load
            for (std::uint64_t dword = offset / 4; dword < (offset + access.bytes) / 4; ++dword) {
                share(facts, {&shadow, dword, 0xf}, use, check_others);
            }
            return;
        }
        std::uint64_t dword = offset / 4;
        for (unsigned bytes = ((1U << access.bytes) - 1) << (offset % 4); bytes != 0; bytes >>= 4) {
            const Piece piece{&shadow, dword++, bytes & 0xf};
            if (use == Shadow::write) {
                begin_store(piece, check_others);
            } else {
                share(facts, piece, use, check_others);
            }
        }
    });
}

/// For reads and atomics, which any number of workgroups may make together.
void GlobalRaces::share(const Facts& facts, const Piece& piece, Shadow::Use use, bool check_others) {
    const Stamp first = load(piece, use);
    Stamp stamp = first;
    if (!is_current(first)) {
        stamp = stamp_of(facts, piece);
    } else if (first.workgroup == serial_) {
        stamp.bytes |= piece.bytes;
    } else {
        stamp.shared |= first.bytes & piece.bytes;
    }
    if (std::bit_cast<std::uint64_t>(stamp) != std::bit_cast<std::uint64_t>(first)) {
        std::atomic_ref(piece.shadow->stamps(use)[piece.dword])
            .store(std::bit_cast<std::uint64_t>(stamp), std::memory_order_release);
    }
    if (check_others) {
        // Where several workgroups wrote the same value, this may be one of them.
        if (const Stamp write = load(piece, Shadow::write); is_rival(write, piece) && write.shared == 0) {
            check(facts, use, piece, write, Shadow::write);
        }
        const Shadow::Use other_use = use == Shadow::read ? Shadow::atomic : Shadow::read;
        if (const Stamp other = load(piece, other_use); is_rival(other, piece)) {
            check(facts, use, piece, other, other_use);
        }
    }
}

void GlobalRaces::begin_store(const Piece& piece, bool check_others) {
    const auto rival = [&](Shadow::Use use) {
        const Stamp stamp = load(piece, use);
        return is_rival(stamp, piece) ? stamp : Stamp{};
    };
    Store& store = stores_.emplace_back(Store{piece});
    if (check_others) {
        store.read = rival(Shadow::read);
        store.atomic = rival(Shadow::atomic);
    }
    store.write = rival(Shadow::write);
    if (store.write.workgroup != 0) {
        store.old = value_of({piece.shadow, piece.dword, piece.bytes & store.write.bytes});
    }
}

void GlobalRaces::finish_stores(const Facts& facts) {
    for (const auto& [piece, write, read, atomic, old] : stores_) {
        const bool is_equal =
            write.workgroup != 0 && old == value_of({piece.shadow, piece.dword, piece.bytes & write.bytes});
        if ((write.workgroup | read.workgroup | atomic.workgroup) != 0 && !is_equal) {
            check(facts, Shadow::write, piece, write, Shadow::write);
            check(facts, Shadow::write, piece, read, Shadow::read);
            check(facts, Shadow::write, piece, atomic, Shadow::atomic);
        }
        stamp_store(facts, piece);
    }
    stores_.clear();
}

void GlobalRaces::stamp_store(const Facts& facts, const Piece& piece) {
    const std::atomic_ref cell(piece.shadow->stamps(Shadow::write)[piece.dword]);
    std::uint64_t seen = cell.load(std::memory_order_relaxed);
    Stamp stamp{};
    do {
        const auto last = std::bit_cast<Stamp>(seen);
        stamp = stamp_of(facts, piece);
        if (last.workgroup == serial_) {
            stamp.bytes |= last.bytes;
            stamp.shared = last.shared;
        } else if (is_rival(last, piece) && !is_ordered(last)) {
            stamp.shared = last.bytes & piece.bytes;
        }
    } while (!cell.compare_exchange_weak(seen, std::bit_cast<std::uint64_t>(stamp)));
}

void GlobalRaces::check(const Facts& facts, Shadow::Use use, const Piece& piece, Stamp rival, Shadow::Use rival_use) {
    if (rival.workgroup == 0 || is_ordered(rival)) {
        return;
    }
    const Facts& other = facts_.at_site(rival.site);
    if (!need_order(facts, use != Shadow::read, other, rival_use != Shadow::read)) {
        return;
    }
    reporter_.report(Kind::global_race, facts, other.address(), 1, [&] {
        const Dispatch& dispatch = *group_.dispatch;
        const Place other_place = reporter_.place(other);
        const std::string who = rival.workgroup == serial_
                                    ? "another workgroup"
                                    : workgroup_name(dispatch, rival.workgroup - order_.first_serial);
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
        std::atomic_ref(releases.first_time).store(++order_.clock);
    }
    std::atomic_ref(releases.count).store(phase_ + 1U);
    phase_ = std::min<unsigned>(phase_ + 1U, last_phase);
}

void GlobalRaces::acquire() {
    acquired_ = order_.clock;
}

} // namespace ckit::sim::check
