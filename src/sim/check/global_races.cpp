#include "sim/check/global_races.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

constexpr unsigned whole = 0xf;
constexpr std::array present_verbs = {"reads", "writes", "atomically writes"};
constexpr std::array past_verbs = {"read", "wrote", "atomically wrote"};

Stamp load(std::uint64_t& cell) {
    return {std::atomic_ref(cell).load(std::memory_order_acquire)};
}

Shadow::Use use_of(const InstructionInfo& info, const Access& access) {
    if (access.kind == AccessKind::load) {
        return Shadow::read;
    }
    return info.synchronises() ? Shadow::atomic : Shadow::write;
}

/// Where stores go through to a shared L2 cache, an atomic store is the same instruction as a plain one. rocPRIM has
/// atomics of 16 bytes, in assembly.
bool may_be_atomics(const InstructionInfo& load, const InstructionInfo& store) {
    const Instruction& writer = store.instruction;
    const unsigned dwords = writer.sources[source::data].count;
    const bool fits = dwords <= 2 || (dwords == load.instruction.result.count && load.instruction.fields().nt == 0);
    return load.passes_caches && !load.instruction.has(stores) && !writer.has(loads) && !store.stays_in_l2 && fits;
}

/// So two such stores may be atomics too, if they write among flags.
bool may_be_atomic_store(const InstructionInfo& store) {
    const Instruction& writer = store.instruction;
    return writer.has(stores) && !writer.has(loads) && !store.stays_in_l2 && writer.sources[source::data].count <= 2;
}

/// Each line may be split once for each use. Threads that split one at the same moment waste a few.
std::uint64_t room_for_splits(const ShadowList& shadows) {
    std::uint64_t lines = 1024;
    for (const auto& shadow : shadows) {
        lines += shadow->size / Shadow::line_bytes + 1;
    }
    return std::min(4 * lines, std::uint64_t{1} << 30);
}

} // namespace

bool may_read_flags(const Launch& launch) {
    std::uint64_t furthest_target = 0;
    for (std::uint64_t address = launch.kernel->entry;;) {
        const Instruction& instruction = launch.program->at(address);
        if (instruction.has(jumps_relative)) {
            furthest_target = std::max(furthest_target, instruction.jump_target());
        }
        const bool calls = instruction.category == Category::branch &&
                           (instruction.result.present() || instruction.sources[0].is_scalar());
        const bool fences = instruction.traits.work == Work::invalidate_vector_cache;
        if (calls || fences || (instruction.has(coherent) && instruction.result.present())) {
            return true;
        }
        if ((instruction.has(ends_block) && furthest_target <= address) || instruction.size == 0) {
            return false;
        }
        address += instruction.size;
    }
}

Grid::Grid(const Dispatch& dispatch, std::uint32_t serial, const ShadowList& shadows, bool has_flag_reads)
    : first_serial(serial),
      serial_count(std::min<std::uint64_t>(dispatch.workgroup_count(), Stamp::serial_count - serial)),
      reads_flags(has_flag_reads), most_splits_(room_for_splits(shadows)), splits_(most_splits_) {
    splits_.prefer_large_pages(1 << 20);
}

std::optional<unsigned> Grid::site_of(const InstructionInfo& info) {
    constexpr unsigned most_tries = 256;
    for (unsigned tries = 0; tries < most_tries; ++tries) {
        const unsigned site = (info.instruction.index + tries * tries) % Stamp::site_count;
        const std::atomic_ref slot(sites_[site]);
        const InstructionInfo* found = slot.load(std::memory_order_acquire);
        if (found == &info || (found == nullptr && (slot.compare_exchange_strong(found, &info) || found == &info))) {
            return site;
        }
    }
    return std::nullopt;
}

Grid::Split* Grid::split(std::uint64_t& line) {
    Stamp old = load(line);
    if (Split* dwords = split_of(old)) {
        return dwords;
    }
    const std::uint64_t index = split_count_.fetch_add(1, std::memory_order_relaxed);
    while (index < most_splits_ && split_of(old) == nullptr) {
        splits_[index].fill(is_current(old) ? old.bits : 0);
        if (std::atomic_ref(line).compare_exchange_strong(old.bits, Stamp::of_split(first_serial, index).bits)) {
            return &splits_[index];
        }
    }
    return split_of(old);
}

GlobalRaces::GlobalRaces(Reporter& reporter, const Workgroup& group, Grid& grid, std::span<const Waits> waits)
    : reporter_(reporter), group_(group), grid_(grid), serial_(grid.first_serial + group.number),
      dispatch_(group.dispatch->number + 1),
      is_checked_(group.number < grid.serial_count && (grid.serial_count > 1 || group.waves.size() > 1)),
      ordering_(grid.flags, serial_, waits) {}

std::uint32_t GlobalRaces::value_of(const Piece& piece, unsigned bytes) {
    const auto* data = reinterpret_cast<const volatile std::uint8_t*>(piece.shadow->address + 4 * piece.dword);
    std::uint32_t value = 0;
    for_each_lane(piece.bytes & bytes, [&](unsigned byte) { value |= std::uint32_t{data[byte]} << (8 * byte); });
    return value;
}

/// Whether another wave used some of these bytes, and nothing short of a flag orders that before this access.
inline bool GlobalRaces::is_rival(Stamp stamp, unsigned bytes) const {
    if (stamp.workgroup() != serial_) {
        return grid_.is_current(stamp) && (stamp.bytes() & bytes) != 0;
    }
    // The stamp of a wave that shared the bytes was not kept, so any flag may have come from it.
    const bool shares = (stamp.shared() & bytes) != 0;
    if (shares && stamp.is_foreign() && !ordering_.has_acquired()) {
        return true;
    }
    const bool by_other_wave =
        stamp.wave() != own_.wave() ? (stamp.bytes() & bytes) != 0 : shares && !stamp.is_foreign();
    return by_other_wave && !ordering_.is_after(stamp, own_.wave());
}

/// Whether the line holds nothing that this use could race with.
inline bool GlobalRaces::is_clear(const Shadow& shadow, std::uint64_t line, Shadow::Use use) const {
    for (const Shadow::Use other : {Shadow::read, Shadow::atomic, Shadow::write}) {
        if ((other != use || use == Shadow::write) && shadow.last_dispatch[other] >= dispatch_) {
            const Stamp stamp{shadow.read_stamp(other, line)};
            if (grid_.split_of(stamp) != nullptr || is_rival(stamp, whole)) {
                return false;
            }
        }
    }
    return true;
}

Stamp GlobalRaces::find_rival(const Piece& piece, Shadow::Use use) const {
    if (piece.shadow->last_dispatch[use] < dispatch_) {
        return {};
    }
    Stamp stamp{piece.shadow->read_stamp(use, piece.line())};
    if (Grid::Split* dwords = grid_.split_of(stamp)) {
        stamp = load((*dwords)[piece.dword % dwords->size()]);
    }
    return is_rival(stamp, piece.bytes) ? stamp : Stamp{};
}

void GlobalRaces::fence(const Wave& wave, const InstructionInfo& info) {
    if (info.writes_back || info.joins_grid) {
        ordering_.write_back(wave);
    }
    if (info.invalidates) {
        ordering_.invalidate();
    }
    if (info.joins_grid) {
        if (wave.awaited_round == 0) {
            ordering_.release(wave, info, nullptr, {});
        }
        ordering_.prepare_acquisition(nullptr, {});
    }
}

void GlobalRaces::access(const Wave& wave, const InstructionInfo& info, const Access& access,
                         std::span<const Run> runs) {
    if (!is_checked_ || access.lanes == 0) {
        return;
    }
    const bool signals = (info.synchronises() || info.polls) && !info.instruction.has(to_lds);
    if (signals && info.instruction.result.present()) {
        ordering_.join(wave);
        ordering_.prepare_acquisition(&access, runs);
        for (const Run& run : access.kind == AccessKind::load && info.passes_caches ? runs : std::span<const Run>()) {
            run.shadow->last_atomic_load = dispatch_;
        }
    }
    const std::optional<unsigned> site = info.polls ? std::nullopt : grid_.site_of(info);
    if (site) {
        own_ = Stamp::of(serial_, *site, ordering_.now(), wave.number);
        const Shadow::Use use = use_of(info, access);
        for (const Run& run : runs) {
            take_run(info, run, use);
        }
    }
    if (access.kind == AccessKind::load) {
        return;
    }
    if (signals || grid_.reads_flags) { // on most targets, an atomic store looks like a plain one
        ordering_.release(wave, info, &access, runs);
    }
    if (site) {
        ordering_.stored(wave, info, own_);
    }
}

void GlobalRaces::take_run(const InstructionInfo& info, const Run& run, Shadow::Use use) {
    Shadow& shadow = *run.shadow;
    if (shadow.last_dispatch[use] < dispatch_) {
        shadow.last_dispatch[use] = dispatch_;
    }
    // Most allocations are only read or only written, and a read of those has nothing to look for.
    const bool has_other_uses =
        shadow.last_dispatch[(use + 1) % 3] >= dispatch_ || shadow.last_dispatch[(use + 2) % 3] >= dispatch_;
    const bool may_race = has_other_uses || use == Shadow::write;

    constexpr unsigned stamps_ahead = 32; // those of a later wave, if the kernel streams through memory
    __builtin_prefetch(&shadow.stamp(use, run.offset / Shadow::line_bytes) + stamps_ahead);

    const std::uint64_t end = run.offset + run.size;
    for (std::uint64_t at = run.offset; at < end;) {
        const std::uint64_t line = at / Shadow::line_bytes;
        const unsigned size = std::min(Shadow::line_bytes - at % Shadow::line_bytes, end - at);
        std::uint64_t& cell = shadow.stamp(use, line);
        if (size == Shadow::line_bytes && grid_.split_of(load(cell)) == nullptr &&
            (!may_race || is_clear(shadow, line, use))) {
            stamp(cell, whole, use);
        } else {
            take_dwords(info, {&shadow, at, size}, use, may_race);
        }
        at += size;
    }
}

/// `part` lies in one line.
void GlobalRaces::take_dwords(const InstructionInfo& info, const Run& part, Shadow::Use use, bool may_race) {
    Grid::Split* const dwords = grid_.split(part.shadow->stamp(use, part.offset / Shadow::line_bytes));
    const std::uint64_t end = part.offset + part.size;
    for (std::uint64_t at = part.offset; at < end && dwords != nullptr;) {
        const unsigned size = std::min(4 - at % 4, end - at);
        const Piece piece{part.shadow, at / 4, ((1U << size) - 1) << (at % 4)};
        if (may_race) {
            look_for_rivals(info, piece, use);
        }
        stamp((*dwords)[piece.dword % dwords->size()], piece.bytes, use);
        at += size;
    }
}

// The write is looked at last: a wave that wrote a value and read it back must not be seen to have only read it.
void GlobalRaces::look_for_rivals(const InstructionInfo& info, const Piece& piece, Shadow::Use use) {
    std::array<Stamp, 3> rivals;
    for (const Shadow::Use other : {Shadow::read, Shadow::atomic, Shadow::write}) {
        rivals[other] = other != use || use == Shadow::write ? find_rival(piece, other) : Stamp{};
    }
    if (!rivals[Shadow::read] && !rivals[Shadow::atomic] && !rivals[Shadow::write]) {
        return;
    }
    const Stamp write = rivals[Shadow::write];
    if (use == Shadow::write) {
        suspects_.push_back({piece, rivals, value_of(piece, write.bytes())});
        return;
    }
    if (write.shared() != 0 && (write.is_foreign() || write.workgroup() == serial_)) {
        rivals[Shadow::write] = {}; // several waves wrote that value, and this may be one of them
    }
    check(info, use, piece, rivals);
}

// Of two reads, the stamp keeps the first unless the workgroup's own order puts the second after it.
inline void GlobalRaces::stamp(std::uint64_t& cell, unsigned bytes, Shadow::Use use) {
    if (use == Shadow::write) {
        if (!stores_.empty() && stores_.back().cells + stores_.back().count == &cell && stores_.back().bytes == bytes) {
            ++stores_.back().count;
        } else {
            stores_.push_back({&cell, 1, bytes});
        }
        return;
    }
    const Stamp first = load(cell);
    const unsigned shared = (first.bytes() & bytes) << 4;
    std::uint64_t bits = own_.bits | bytes;
    if (first.workgroup() != serial_) {
        bits = grid_.is_current(first) ? first.bits | (shared != 0 ? shared | Stamp::foreign_bit : 0) : bits;
    } else if (first.is_same_moment(own_)) {
        bits = first.bits | bytes;
    } else if (first.wave() != own_.wave() && !ordering_.is_after(first, own_.wave())) {
        bits = first.bits | shared;
    } else if (first.is_foreign()) {
        bits |= first.bits & Stamp::sharing_bits;
    }
    if (bits != first.bits && (first.bytes() != 0 || !grid_.is_current(first))) { // another thread may have split it
        std::atomic_ref(cell).store(bits, std::memory_order_release);
    }
}

void GlobalRaces::stamp_store(std::uint64_t& cell, unsigned bytes) {
    Stamp last = load(cell);
    std::uint64_t bits = 0;
    do {
        if (Grid::Split* dwords = grid_.split_of(last)) { // since the access was seen
            for (std::uint64_t& dword : *dwords) {
                stamp_store(dword, bytes);
            }
            return;
        }
        bits = own_.bits | bytes;
        const unsigned shared = (last.bytes() & bytes) << 4;
        if (last.is_same_moment(own_)) {
            bits |= last.bits & (Stamp::sharing_bits | whole);
        } else if (last.workgroup() == serial_) {
            bits |= (last.is_foreign() ? last.bits & Stamp::sharing_bits : 0) | (is_rival(last, bytes) ? shared : 0);
        } else if (is_rival(last, bytes) && !ordering_.judge(last, own_.wave(), {}).is_ordered) {
            bits |= shared | Stamp::foreign_bit;
        }
    } while (!std::atomic_ref(cell).compare_exchange_weak(last.bits, bits));
}

void GlobalRaces::finish_stores(const InstructionInfo& info) {
    for (const auto& [piece, rivals, old] : suspects_) {
        const Stamp write = rivals[Shadow::write];
        if (!write || old != value_of(piece, write.bytes())) {
            check(info, Shadow::write, piece, rivals);
        }
    }
    for (const Store& store : stores_) {
        for (std::uint64_t& cell : std::span(store.cells, store.count)) {
            stamp_store(cell, store.bytes);
        }
    }
    suspects_.clear();
    stores_.clear();
}

void GlobalRaces::check(const InstructionInfo& info, Shadow::Use use, const Piece& piece,
                        const std::array<Stamp, 3>& rivals) {
    for (const Shadow::Use other_use : {Shadow::read, Shadow::write, Shadow::atomic}) {
        const Stamp rival = rivals[other_use];
        if (!rival) {
            continue;
        }
        const InstructionInfo& other = grid_.at_site(rival.site());
        if (!need_order(Space::global, info, use != Shadow::read, other, other_use != Shadow::read)) {
            continue;
        }
        const bool passes_data = other_use != Shadow::read;
        const bool is_cached = passes_data && piece.shadow->is_cached();
        const Ordering::Needs needs{.wait = passes_data,
                                    .write_back = is_cached && other.stays_in_l2,
                                    .invalidation = is_cached && use == Shadow::read && !info.passes_caches};
        const auto verdict =
            rival.workgroup() != serial_ ? ordering_.judge(rival, own_.wave(), needs) : Ordering::Verdict{};
        const bool stores_flags =
            piece.shadow->last_atomic_load >= dispatch_ && may_be_atomic_store(info) && may_be_atomic_store(other);
        if (!verdict.is_ordered && !stores_flags && !may_be_atomics(info, other) && !may_be_atomics(other, info)) {
            report_race(info, use, piece, rival, other_use);
        }
        // The flag's own store has arrived, since it was read.
        const bool is_flag =
            verdict.unfenced_write == &other && verdict.flag == piece.shadow->address / 4 + piece.dword;
        if (verdict.unfenced_write != nullptr && !is_flag) {
            report_missing_release(info, piece, rival, *verdict.unfenced_write, needs.write_back);
        }
        if (verdict.unfenced_read != nullptr) {
            report_missing_acquire(info, piece, rival, *verdict.unfenced_read);
        }
    }
}

std::string GlobalRaces::workgroup_name(std::uint32_t serial) const {
    const Extent& grid = group_.dispatch->workgroups;
    const unsigned number = serial - grid_.first_serial;
    return fmt::format("workgroup ({},{},{})", number % grid[0], number / grid[0] % grid[1],
                       number / grid[0] / grid[1]);
}

void GlobalRaces::report_race(const InstructionInfo& info, Shadow::Use use, const Piece& piece, Stamp rival,
                              Shadow::Use rival_use) {
    const InstructionInfo& other = grid_.at_site(rival.site());
    reporter_.report(Kind::global_race, info, other.address(), 1, [&] {
        Sighting sighting{reporter_.place(info), reporter_.place(other)};
        const auto tell = [&](const std::string& who, const std::string& rival_name, const char* lack) {
            sighting.message = fmt::format("{} {} byte {} of allocation {}, which {} {} at {}, with {}", who,
                                           present_verbs.at(use), piece.first_byte(), piece.shadow->number, rival_name,
                                           past_verbs.at(rival_use), sighting.other->name, lack);
        };
        if (rival.workgroup() == serial_ && !(rival.is_foreign() && !ordering_.has_acquired())) {
            tell(fmt::format("wave {}", own_.wave()),
                 rival.wave() != own_.wave() ? fmt::format("wave {}", rival.wave()) : "another wave",
                 "no barrier between");
            sighting.advice = sighting.place.identity == sighting.other->identity && !sighting.place.is_in_assembly()
                                  ? "write to a second buffer, give each wave its own bytes, or use an atomic"
                                  : "__syncthreads() between the two, or give each wave its own bytes";
            return sighting;
        }
        tell(workgroup_name(serial_),
             rival.workgroup() != serial_ ? workgroup_name(rival.workgroup()) : "another workgroup",
             "nothing to order them");
        sighting.advice = ordering_.has_acquired()
                              ? "wait for a flag that this writer sets, with __syncthreads() between its waves' work "
                                "and the flag, and between the wait and the other waves' use"
                              : "give each workgroup its own bytes, use atomics, or move the second step to a kernel "
                                "of its own";
        return sighting;
    });
}

void GlobalRaces::report_missing_release(const InstructionInfo& info, const Piece& piece, Stamp write,
                                         const InstructionInfo& flag, bool in_l2) {
    const InstructionInfo& store = grid_.at_site(write.site());
    reporter_.report(Kind::missing_fence, flag, store.address(), 1, [&] {
        const Place place = reporter_.place(store);
        return Sighting{reporter_.place(flag), place,
                        fmt::format("{} signals with no release: its store at {} may still be {} when {} uses byte {} "
                                    "of allocation {} at {}",
                                    workgroup_name(write.workgroup()), place.name,
                                    in_l2 ? "in the L2 cache of its own die" : "under way", workgroup_name(serial_),
                                    piece.first_byte(), piece.shadow->number, reporter_.place(info).name),
                        "__threadfence() between the store and this line, or __ATOMIC_RELEASE at agent scope here"};
    });
}

void GlobalRaces::report_missing_acquire(const InstructionInfo& info, const Piece& piece, Stamp write,
                                         const InstructionInfo& flag) {
    reporter_.report(Kind::missing_fence, info, flag.address(), 1, [&] {
        const Place place = reporter_.place(flag);
        return Sighting{reporter_.place(info), place,
                        fmt::format("{} reads byte {} of allocation {} with no acquire since it read the flag at {}: "
                                    "its cache may hold older data than {} wrote at {}",
                                    workgroup_name(serial_), piece.first_byte(), piece.shadow->number, place.name,
                                    workgroup_name(write.workgroup()),
                                    reporter_.place(grid_.at_site(write.site())).name),
                        fmt::format("__threadfence() after {}, or __ATOMIC_ACQUIRE at agent scope there", place.name)};
    });
}

} // namespace ckit::sim::check
