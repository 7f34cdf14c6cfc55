// How tags pass between registers and memory.
#include "sim/check/values.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ckit::sim::check {
namespace {

/// Calls `visit` with the size as a constant where it is a common one, so that a lane costs a move or two.
template <typename Visit>
void with_size(unsigned bytes, Visit visit) {
    switch (bytes) {
    case 2:
        return visit(std::integral_constant<unsigned, 2>());
    case 4:
        return visit(std::integral_constant<unsigned, 4>());
    case 8:
        return visit(std::integral_constant<unsigned, 8>());
    case 16:
        return visit(std::integral_constant<unsigned, 16>());
    default:
        return visit(bytes);
    }
}

bool is_all_written(std::span<const Tag> tags) {
    Tag others = 0;
    for (const Tag tag : tags) {
        others |= tag ^ Shadow::written;
    }
    return others == 0;
}

bool has_tags(const Tag* lds, const Access& access) {
    std::uint64_t found = 0;
    with_size(access.bytes, [&](auto bytes) {
        for_each_lane(access.lanes, [&](unsigned lane) {
            std::array<std::uint64_t, 2> tags{};
            std::memcpy(tags.data(), lds + (*access.addresses)[lane], std::min<unsigned>(bytes, sizeof tags));
            found |= tags[0] | tags[1];
        });
    });
    return found != 0;
}

void clear_tags(Tag* lds, const Access& access) {
    with_size(access.bytes, [&](auto bytes) {
        for_each_lane(access.lanes,
                      [&](unsigned lane) { std::memset(lds + (*access.addresses)[lane], no_tag, bytes); });
    });
}

} // namespace

void Values::check_address(const Wave& wave, const Facts& facts, const Access& access) {
    const RegisterTags& registers = waves_[wave.number].registers;
    const LaneMask lanes = access.lanes | access.invalid;
    if (lanes == 0 || !registers.meets(facts.reads)) {
        return;
    }
    for (const unsigned part : {source::address, source::base, source::offset}) {
        const Tag tag = registers.find(facts.instruction.sources[part], Taint::uninitialized, lanes);
        report_use(wave, facts, tag, "makes an address of");
    }
}

bool Values::stores_tags(const Wave& wave, const Facts& facts, const Access& access) const {
    if (facts.instruction.has(to_lds)) {
        return !arrivals_.empty();
    }
    return access.data.present() && waves_[wave.number].registers.meets(facts.reads);
}

Values::Piece Values::stored_tags(const Wave& wave, const Facts& facts, const Access& access, unsigned lane) const {
    Piece piece{};
    const RegisterTags& registers = waves_[wave.number].registers;
    if (facts.instruction.has(to_lds)) {
        for (const Arrival& arrival : arrivals_) {
            std::memcpy(&piece[4 * arrival.place], &arrival.tags[lane], 4);
        }
        return piece;
    }
    for (unsigned offset = 0; access.data.is_vector() && offset < access.data.count; ++offset) {
        if (const Lanes* tags = registers.vector(access.data.value + offset)) {
            const std::uint32_t word = (*tags)[lane] >> access.data_shift;
            std::memcpy(&piece[4 * offset], &word, 4);
        }
    }
    return piece;
}

// A load direct to LDS has no registers: its tags wait as arrivals of no kind, for the store that follows.
void Values::deliver(const Facts& facts, const Access& access, unsigned lane, const Piece& tags) {
    const bool direct = facts.instruction.has(to_lds);
    const Operand& target = access.kind == AccessKind::atomic ? facts.instruction.result : access.data;
    const unsigned count = direct ? (access.bytes + 3) / 4 : target.count;
    for (unsigned offset = 0; offset < count && !facts.instruction.has(crosses_lanes); ++offset) {
        const unsigned place = (direct ? 0 : target.value) + offset;
        auto arrival = std::ranges::find(arrivals_, place, &Arrival::place);
        if (arrival == arrivals_.end()) {
            arrival = arrivals_.insert(arrival, {direct ? Operand::Kind::none : target.kind, place, {}});
        }
        std::memcpy(&arrival->tags[lane], &tags[4 * offset], 4);
        arrival->tags[lane] <<= access.data_shift;
    }
}

void Values::land_arrivals(const Wave& wave) {
    RegisterTags& registers = waves_[wave.number].registers;
    for (const auto& [kind, place, tags] : arrivals_) {
        if (kind == Operand::Kind::vector) {
            registers.set_vector(place, tags, wave.exec());
        } else if (kind == Operand::Kind::scalar) {
            const Taint taint = bytes_with(Taint::uninitialized, tags[0]) != 0 ? Taint::uninitialized : Taint::nan;
            registers.set_scalar(place, {bytes_with(taint, tags[0]), tag_with(taint, tags[0])});
        }
    }
    arrivals_.clear();
}

void Values::global(const Wave& wave, const Facts& facts, const Access& access, std::span<const Run> runs) {
    const bool reads = access.kind != AccessKind::store && !facts.exchanges;
    const bool writes = access.kind != AccessKind::load;
    const bool writes_tags = writes && stores_tags(wave, facts, access);
    for (const Run& run : runs) {
        Shadow& shadow = *run.shadow;
        const std::span tags(&shadow.tags[run.offset], run.size);
        if (reads && shadow.needs_tags() && !is_all_written(tags)) {
            for_each_lane(run.lanes, [&](unsigned lane) { load_global(wave, facts, access, shadow, lane); });
        }
        if (writes && (writes_tags || shadow.has_nan)) {
            for_each_lane(run.lanes, [&](unsigned lane) { store_global(wave, facts, access, shadow, lane); });
        } else if (writes && !shadow.all_written) {
            std::ranges::fill(tags, Shadow::written);
        }
    }
}

void Values::load_global(const Wave& wave, const Facts& facts, const Access& access, Shadow& shadow, unsigned lane) {
    const std::uint64_t address = (*access.addresses)[lane];
    Piece piece{};
    for (unsigned byte = 0; byte < access.bytes; ++byte) {
        const Tag tag = shadow.tags_at(address)[byte];
        if (tag >= first_nan_tag) {
            piece[byte] = tag;
            origins_.at(tag).loaded = true;
        } else if (tag == Shadow::unwritten && !shadow.all_written) {
            piece[byte] = origin(Taint::uninitialized, facts, [&] {
                return fmt::format("byte {} of allocation {}, which was never written", address + byte - shadow.address,
                                   shadow.number);
            });
        }
    }
    if (access.kind == AccessKind::load) {
        deliver(facts, access, lane, piece);
    } else if (const Tag tag = std::ranges::max(piece); taint_of(tag) == Taint::uninitialized) {
        report_use(wave, facts, tag, "atomically updates");
    }
}

void Values::store_global(const Wave& wave, const Facts& facts, const Access& access, Shadow& shadow, unsigned lane) {
    const std::uint64_t address = (*access.addresses)[lane];
    Piece piece = stored_tags(wave, facts, access, lane);
    Tag* const memory = shadow.tags_at(address);
    Tag reported = no_tag;
    for (unsigned byte = 0; byte < access.bytes; ++byte) {
        const Tag tag = piece[byte];
        if (tag != no_tag && tag != reported) {
            reported = tag;
            if (taint_of(tag) == Taint::nan) {
                report_nan(facts, shadow, tag, address + byte);
            } else {
                report_use(wave, facts, tag, "stores to global memory");
            }
        }
        if (tag < first_nan_tag) { // a NaN outlasts a sum
            piece[byte] = facts.accumulates && memory[byte] >= first_nan_tag ? memory[byte] : Shadow::written;
        }
    }
    origins_.count_nans(memory, access.bytes, -1);
    origins_.count_nans(piece.data(), access.bytes, 1);
    std::memcpy(memory, piece.data(), access.bytes);
}

void Values::report_nan(const Facts& store, Shadow& shadow, Tag tag, std::uint64_t address) {
    Origin& from = origins_.at(tag);
    shadow.has_nan = true;
    from.stored = true;
    if (shadow.kind != MemoryKind::device && shadow.kind != MemoryKind::image) {
        from.in_host_memory = true;
    }
    from.finding = reporter_.report(Kind::nan, store, tag, 1, [&] {
        const Place place = reporter_.place(store);
        return Sighting{from.place, place,
                        fmt::format("{}; it is stored at {}, near byte {} of allocation {}", from.story, place.name,
                                    (address - shadow.address) & ~std::uint64_t{3}, shadow.number),
                        "guard this operation against those operands, or mask its result with a select"};
    });
}

void Values::local(const Wave& wave, const Facts& facts, const Access& access) {
    const bool writes_tags = access.kind != AccessKind::load && stores_tags(wave, facts, access);
    const bool is_lds = access.space == Space::lds;
    std::vector<Tag>& memory = is_lds ? lds_ : waves_[wave.number].scratch;
    const std::size_t lane_stride = is_lds ? 0 : 4 * wave.scratch.size();
    if (writes_tags && memory.empty()) {
        memory.resize(lane_count * lane_stride);
    }
    if (memory.empty()) {
        return;
    }
    const auto tags_of = [&](unsigned lane) { return &memory[lane * lane_stride + (*access.addresses)[lane]]; };

    if (access.kind != AccessKind::store && (!is_lds || has_tags(lds_.data(), access))) {
        for_each_lane(access.lanes, [&](unsigned lane) { load_local(facts, access, tags_of(lane), lane); });
    }
    if (access.kind == AccessKind::load) {
        return;
    }
    const bool replaces = access.kind == AccessKind::store || facts.exchanges;
    if (is_lds && replaces && !writes_tags) {
        clear_tags(lds_.data(), access);
        return;
    }
    for_each_lane(access.lanes, [&](unsigned lane) {
        const Piece piece = stored_tags(wave, facts, access, lane);
        for (unsigned byte = 0; byte < access.bytes; ++byte) {
            tags_of(lane)[byte] = replaces || piece[byte] != no_tag ? piece[byte] : tags_of(lane)[byte];
        }
    });
}

void Values::load_local(const Facts& facts, const Access& access, const Tag* memory, unsigned lane) {
    Piece piece{};
    std::copy_n(memory, access.bytes, piece.begin());
    if (const auto unwritten = std::ranges::find(piece, never_written); unwritten != piece.end()) {
        std::ranges::replace(piece, never_written, origin(Taint::uninitialized, facts, [&] {
                                 return fmt::format("LDS byte {}, which was never written",
                                                    memory - lds_.data() + (unwritten - piece.begin()));
                             }));
    }
    deliver(facts, access, lane, piece);
}

} // namespace ckit::sim::check
