#include "sim/check/lds_races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ckit::sim::check {
namespace {

/// A workgroup that makes more accesses between two barriers forgets the earlier ones.
constexpr std::size_t most_events = 1 << 20;
constexpr std::uint32_t last_stamp = 0xffff'0000;

const char* verb(const InstructionInfo& info, bool writes, bool past) {
    if (info.is_atomic()) {
        return past ? "updated" : "updates";
    }
    if (writes) {
        return past ? "wrote" : "writes";
    }
    return past ? "read" : "reads";
}

std::string barrier_advice(const Place& first, const Place& second) {
    if (first.is_in_assembly() && first.statement == second.statement) {
        return fmt::format(
            "s_waitcnt lgkmcnt(0) and s_barrier inside the statement, after its instruction {} and before {}",
            first.position, second.position);
    }
    return "__syncthreads() or block_sync_lds() after " + line_before_parting(first, second);
}

} // namespace

LdsRaces::LdsRaces(Reporter& reporter, const Workgroup& group, std::span<const Waits> waits, Barriers& barriers)
    : reporter_(reporter), group_(group), waits_(waits), barriers_(barriers),
      cells_((group.lds.size() >> cell_shift_) + 1), known_(group.waves.size()) {}

LdsRaces::Stamp LdsRaces::add_event(const Event& event) {
    if (events_.size() == most_events || stamp_at(events_.size()) >= last_stamp) {
        std::ranges::fill(cells_, Cell{});
        std::ranges::fill(known_, Stamps{});
        released_ = {};
        events_.clear();
        suspects_.clear();
        first_ = epoch_ = most_waves;
    }
    events_.push_back(event);
    return stamp_at(events_.size() - 1) + event.wave;
}

void LdsRaces::fit_cells(const Access& access) {
    std::uint64_t low_bits = access.bytes;
    if (access.lanes == all_lanes) {
        low_bits = std::reduce(access.addresses->begin(), access.addresses->end(), low_bits, std::bit_or());
    } else {
        for_each_lane(access.lanes, [&](unsigned lane) { low_bits |= (*access.addresses)[lane]; });
    }
    const unsigned shift = std::countr_zero(low_bits);
    if (shift >= cell_shift_) {
        return;
    }
    after(); // suspects name cells by their place
    std::vector<Cell> finer(cells_.size() << (cell_shift_ - shift));
    for (std::size_t cell = 0; cell < finer.size(); ++cell) {
        finer[cell] = cells_[cell >> (cell_shift_ - shift)];
    }
    cells_ = std::move(finer);
    cell_shift_ = shift;
}

void LdsRaces::access(const Wave& wave, const InstructionInfo& info, const Access& access, std::uint64_t step) {
    fit_cells(access);
    const Stamp stamp = add_event({.info = &info,
                                   .step = step,
                                   .ticket = waits_[wave.number].ticket(info),
                                   .wave = static_cast<std::uint8_t>(wave.number),
                                   .writes = access.kind != AccessKind::load});
    has_atomics_ |= access.kind == AccessKind::atomic;
    if (access.kind == AccessKind::store) {
        write(access, stamp);
    } else {
        read(access, stamp);
    }
}

void LdsRaces::read(const Access& access, Stamp stamp) {
    const unsigned count = access.bytes >> cell_shift_;
    const Stamp unsettled = has_atomics_ || has_departures_ ? 0 : first_;
    for_each_lane(access.lanes, [&](unsigned lane) {
        Cell* const first = &cells_[(*access.addresses)[lane] >> cell_shift_];
        for (Cell* cell = first; cell != first + count; ++cell) {
            if (cell->write >= unsettled) [[unlikely]] {
                check_read(cell - cells_.data(), stamp);
            }
            cell->other_read = wave_of(cell->read ^ stamp) != 0 ? cell->read : cell->other_read;
            cell->read = stamp;
        }
    });
}

void LdsRaces::check_read(std::uint32_t at, Stamp stamp) {
    const Cell& cell = cells_[at];
    const unsigned wave = wave_of(stamp);
    if (has_atomics_) {
        for (const Stamp earlier : {cell.read, cell.other_read}) {
            if (races(earlier, stamp)) {
                report_race(at, earlier, stamp);
            }
        }
    }
    if (const Stamp from = departed_[wave_of(cell.write)]; from != 0 && cell.write >= from && cell.equal_writers == 0) {
        barriers_.report_departure(wave_of(cell.write));
    }
    if (cell.write < first_ || (cell.equal_writers >> wave & 1) != 0) {
        return;
    }
    const Event& writer = event(cell.write);
    if (writer.wave == wave) {
        // LDS serves a wave's own accesses in order, but a load direct to LDS comes by another way.
        if (writer.ticket.queue != Queue::lds && !waits_[wave].is_done(writer.ticket)) {
            report_unfinished(at, cell.write, stamp);
        }
    } else if (event(stamp).info->polls) {
        known_[wave][writer.wave] = std::max(known_[wave][writer.wave], cell.write);
        released_[writer.wave] = std::max(released_[writer.wave], cell.write);
    } else if (races(cell.write, stamp)) {
        report_race(at, cell.write, stamp);
    } else if (cell.write < epoch_ && !writer.settled) {
        report_unfinished(at, cell.write, stamp);
    }
}

void LdsRaces::write(const Access& access, Stamp stamp) {
    const unsigned count = access.bytes >> cell_shift_;
    const auto is_rival = [epoch = epoch_, stamp](Stamp earlier) {
        return (earlier >= epoch) & (wave_of(earlier ^ stamp) != 0);
    };
    for_each_lane(access.lanes, [&](unsigned lane) {
        Cell* const first = &cells_[(*access.addresses)[lane] >> cell_shift_];
        for (Cell* cell = first; cell != first + count; ++cell) {
            if (is_rival(cell->write) | is_rival(cell->read) | is_rival(cell->other_read)) [[unlikely]] {
                Suspect& suspect =
                    suspects_.emplace_back(Suspect{static_cast<std::uint32_t>(cell - cells_.data()), stamp});
                std::memcpy(suspect.old.data(), &group_.lds[suspect.cell << cell_shift_], 1U << cell_shift_);
            } else {
                cell->write = stamp;
                cell->equal_writers = 0;
            }
        }
    });
}

void LdsRaces::judge_suspects() {
    for (const auto& [at, stamp, old] : suspects_) {
        Cell& cell = cells_[at];
        const bool unchanged = std::memcmp(old.data(), &group_.lds[at << cell_shift_], 1U << cell_shift_) == 0;
        if (unchanged && cell.write >= epoch_) {
            cell.equal_writers |= 1U << wave_of(stamp);
            continue;
        }
        for (const Stamp earlier : {cell.write, cell.read, cell.other_read}) {
            if (races(earlier, stamp)) {
                report_race(at, earlier, stamp);
            }
        }
        cell.write = stamp;
        cell.equal_writers = 0;
    }
    suspects_.clear();
}

bool LdsRaces::races(Stamp earlier, Stamp stamp) const {
    if (earlier < epoch_ || wave_of(earlier) == wave_of(stamp) || earlier <= known_[wave_of(stamp)][wave_of(earlier)]) {
        return false;
    }
    return need_order(Space::lds, *event(earlier).info, event(earlier).writes, *event(stamp).info, event(stamp).writes);
}

void LdsRaces::barrier() {
    for (Event& event : events_) {
        event.settled = !event.writes || waits_[event.wave].is_done(event.ticket) ||
                        group_.waves[event.wave].state == Wave::State::ended;
    }
    for (unsigned wave = 0; wave < group_.waves.size(); ++wave) {
        if (departed_[wave] == 0 && barriers_.left_early(wave)) {
            departed_[wave] = epoch_;
            has_departures_ = true;
        }
    }
    epoch_ = stamp_at(events_.size());
    const auto open = std::ranges::find(events_, false, &Event::settled);
    first_ = stamp_at(open - events_.begin());
    events_.erase(events_.begin(), open);
    has_atomics_ = false;
}

void LdsRaces::release(const Wave& wave) {
    released_[wave.number] = stamp_at(events_.size()) - 1;
}

void LdsRaces::acquire(const Wave& wave) {
    Stamps& known = known_[wave.number];
    std::ranges::transform(known, released_, known.begin(), std::ranges::max);
}

void LdsRaces::report_race(std::uint32_t cell, Stamp earlier, Stamp stamp) {
    const bool in_order = event(earlier).step <= event(stamp).step;
    const Event& first = event(in_order ? earlier : stamp);
    const Event& second = event(in_order ? stamp : earlier);
    reporter_.report(Kind::lds_race, *second.info, first.info->address(), 1, [&] {
        const Place place = reporter_.place(*second.info);
        const Place other = reporter_.place(*first.info);
        const bool one_statement =
            place.address == other.address ||
            (place.identity == other.identity && !place.is_in_assembly() && first.writes && second.writes);
        std::string advice = one_statement ? "give each wave its own bytes, let one wave write, or use an atomic"
                                           : barrier_advice(other, place);
        if (!one_statement && place.identity == other.identity && !place.is_in_assembly()) {
            advice += "; if there is one, the line updates in place: read into a variable, then a barrier, then write";
        }
        return Sighting{place, other,
                        fmt::format("wave {} {} LDS byte {}, which wave {} {} at {}, with no barrier between",
                                    second.wave, verb(*second.info, second.writes, false), cell << cell_shift_,
                                    first.wave, verb(*first.info, first.writes, true), other.name),
                        advice};
    });
}

void LdsRaces::report_unfinished(std::uint32_t cell, Stamp earlier, Stamp stamp) {
    const Event& writer = event(earlier);
    const Event& reader = event(stamp);
    reporter_.report(Kind::missing_wait, *reader.info, writer.info->address(), 1, [&] {
        const Place other = reporter_.place(*writer.info);
        const std::string read = fmt::format("wave {} reads LDS byte {}", reader.wave, cell << cell_shift_);
        const std::string write = fmt::format("the {} that writes it at {}", writer.info->mnemonic(), other.name);
        if (reader.wave == writer.wave) {
            return Sighting{reporter_.place(*reader.info), other, read + " before any s_waitcnt covers " + write,
                            waits_[writer.wave].wait_for(writer.ticket) + " before this line"};
        }
        return Sighting{
            reporter_.place(*reader.info), other,
            fmt::format("{}, but wave {} passed the barrier before any s_waitcnt covered {}", read, writer.wave, write),
            writer.ticket.queue == Queue::lds
                ? fmt::format("__syncthreads() in place of the barrier, or {} before it; on a Radeon, a wait that was "
                              "encoded for gfx9, as in older CK's block_sync_lds(), does not cover LDS",
                              waits_[writer.wave].wait_for(writer.ticket))
                : "s_waitcnt vmcnt, or async_load_fence(), with a low enough count before the barrier"};
    });
}

} // namespace ckit::sim::check
