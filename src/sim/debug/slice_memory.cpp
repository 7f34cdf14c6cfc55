// How a slice passes between registers and memory.
#include "sim/debug/slice.hpp"

#include <algorithm>

namespace ckit::sim::debug {
namespace {

unsigned bytes_of(ElementType type) {
    return (report::bits_of(type) + 7) / 8;
}

bool has_lane(LaneMask lanes, unsigned lane) {
    return (lanes >> lane & 1) != 0;
}

} // namespace

std::unordered_map<std::uint64_t, Use>& Slice::wanted_bytes(Space space) {
    return space == Space::global ? global_ : space == Space::lds ? lds_ : scratch_;
}

std::uint64_t Slice::key_of(Space space, unsigned wave, unsigned lane, std::uint64_t address) const {
    return space == Space::scratch ? std::uint64_t{wave * recording_->wave_size() + lane} << 32 | address : address;
}

void Slice::want_memory(Space space, unsigned wave, unsigned lane, std::uint64_t address, const Use& use) {
    const auto [entry, added] = wanted_bytes(space).try_emplace(key_of(space, wave, lane, address), use);
    if (!use.is_control && entry->second.is_control) {
        entry->second = use;
    }
}

void Slice::undo_store(const Step& step, const KeptAccess& access, unsigned lane) {
    auto& wanted = wanted_bytes(access.space);
    const std::uint64_t key = key_of(access.space, step.wave, lane, access.at[lane]);
    const bool is_atomic = access.kind == AccessKind::atomic;
    const bool is_direct = step.instruction->has(to_lds);
    Link link{.lane = lane,
              .action = is_atomic                    ? Action::atomic
                        : access.space == Space::lds ? Action::lds_store
                                                     : Action::store,
              .space = access.space};
    for (unsigned byte = 0, element_end = 0; byte < access.bytes; ++byte) {
        const auto entry = wanted.find(key + byte);
        if (entry == wanted.end()) {
            continue;
        }
        const Use use = entry->second;
        if (byte >= element_end) {
            link.use = use;
            link.type = shown_type(use, use.type == ElementType::f64 ? 4 : std::min(access.bytes - byte, 4U));
            link.address = access.at[lane] + byte;
            link.bits = 0;
            element_end = std::min(byte + bytes_of(link.type), access.bytes);
            std::memcpy(&link.bits, &step.contents[step.new_bytes(access, lane) + byte], element_end - byte);
            if (access.space != Space::scratch) { // a spill is a move
                emit(step, link);
            }
        }
        // Other workgroups add to global memory too, at moments of their own.
        if (!is_atomic) {
            wanted.erase(entry);
        } else if (access.space == Space::global) {
            notes_.insert("what the memory held before its atomic update");
        }
        if (is_direct) {
            undo_direct_load(step, lane, byte, use, link);
        } else if (access.data.present()) {
            RegisterBits bits{access.data.kind, access.data.value + byte / 4};
            bits.bits[lane] = 0xffU << (8 * (byte % 4) + access.data_shift);
            want(step.wave, bits, use);
        }
    }
}

void Slice::undo_direct_load(const Step& step, unsigned lane, unsigned byte, const Use& use, const Link& store) {
    // A load that is partly in range comes as one access for each dword.
    const bool is_split = step.accesses.size() > 2;
    const KeptAccess& load = step.accesses[is_split ? byte / 4 : 0];
    const unsigned offset = is_split ? byte % 4 : byte;
    if (offset < load.bytes && store.address == step.accesses.back().at[lane] + byte) {
        Link link = store;
        link.use = use;
        link.address = load.at[lane] + offset;
        loaded(step, load, link, std::min(bytes_of(link.type), load.bytes - offset));
    }
}

void Slice::loaded(const Step& step, const KeptAccess& access, Link link, unsigned bytes) {
    const bool is_argument = access.space == Space::global && recording_->dispatch().own.holds(link.address);
    link.space = access.space;
    link.action = !has_lane(access.lanes, link.lane) ? Action::out_of_range
                  : is_argument                      ? Action::argument
                  : access.space == Space::lds       ? Action::lds_load
                                                     : Action::load;
    if (access.space != Space::scratch) {
        emit(step, link);
    }
    if (reach_ == Reach::nearest_loads && link.use.is_control) {
        want_address(step, link.lane, {.is_control = true});
    }
    const bool goes_through = reach_ == Reach::inputs || access.space == Space::scratch;
    if (link.action != Action::out_of_range && !is_argument && goes_through) {
        link.use.type = link.use.type ? std::optional(link.type) : std::nullopt;
        for (unsigned byte = 0; byte < bytes; ++byte) {
            want_memory(access.space, step.wave, link.lane, link.address + byte, link.use);
        }
    }
}

void Slice::undo_lane_load(const Step& step, const KeptAccess& access, const Result& result, const Result* high,
                           unsigned lane) {
    const Operand& data = access.kind == AccessKind::atomic ? step.instruction->result : access.data;
    const unsigned first_byte = 4 * (result.bits.place - data.value);
    const std::uint32_t wanted = result.bits.bits[lane] >> access.data_shift;
    const unsigned present = std::min(access.bytes - std::min(first_byte, access.bytes), 4U);
    const unsigned wanted_bytes = (std::bit_width(wanted) + 7) / 8 - std::countr_zero(wanted | 1U << 31) / 8;
    const ElementType type = shown_type(result.use, std::min(result.use.type ? wanted_bytes : 4, present));
    const unsigned size = std::min(bytes_of(type), 4U);
    for (unsigned byte = 0; byte < present; byte += size) {
        if ((wanted >> 8 * byte & ~0U >> (32 - 8 * size)) == 0) {
            continue;
        }
        Link link{.lane = lane, .use = result.use, .type = type, .address = access.at[lane] + first_byte + byte};
        link.bits = result.value[lane] >> access.data_shift >> 8 * byte;
        link.bits |= high != nullptr ? std::uint64_t{high->value[lane]} << 32 : 0;
        loaded(step, access, link, std::min(high != nullptr ? 8 : size, access.bytes - first_byte - byte));
    }
}

void Slice::undo_transposed_load(const Step& step, const std::vector<Result>& results) {
    std::vector<RegisterBits> wanted;
    std::ranges::transform(results, std::back_inserter(wanted), &Result::bits);
    dependences_.start(recording_->wave(step.wave), *step.instruction, operands_of(*step.instruction), wanted);
    const KeptAccess& access = step.accesses.at(0);
    const ElementType type = shown_type(results[0].use, 2);
    for_each_lane(access.lanes, [&](unsigned lane) {
        for (unsigned byte = 0; byte < access.bytes; byte += bytes_of(type)) {
            std::uint8_t* const memory = recording_->byte_at(Space::lds, 0, 0, access.at[lane] + byte);
            if (dependences_.depends_on(*memory)) {
                Link link{.lane = lane, .use = results[0].use, .type = type, .address = access.at[lane] + byte};
                std::memcpy(&link.bits, memory, bytes_of(type));
                loaded(step, access, link, bytes_of(type));
            }
        }
    });
}

void Slice::undo_load(const Step& step, const std::vector<Result>& results) {
    const Instruction& instruction = *step.instruction;
    if (step.accesses.empty()) { // observers are not told of a scalar load of the arguments
        return emit_results(step, results, Action::argument);
    }
    if (instruction.has(crosses_lanes) && !instruction.has(stores)) {
        return undo_transposed_load(step, results);
    }
    for (std::size_t at = 0; at < results.size(); ++at) {
        const Result& result = results[at];
        const bool is_double = result.use.type == ElementType::f64 && at + 1 < results.size() &&
                               results[at + 1].bits.place == result.bits.place + 1;
        for (const KeptAccess& access : step.accesses) {
            const Operand& data = access.kind == AccessKind::atomic ? instruction.result : access.data;
            if (result.bits.place - data.value >= data.count) {
                continue;
            }
            const LaneMask lanes = result.bits.lanes() & (access.lanes | access.suppressed | access.invalid);
            for_each_lane(lanes, [&](unsigned lane) {
                undo_lane_load(step, access, result, is_double ? &results[at + 1] : nullptr, lane);
            });
            if (instruction.has(reads_result) && access.bytes < 4) { // it fills one half, and keeps the other
                RegisterBits kept = result.bits;
                for (std::uint32_t& bits : kept.bits) {
                    bits &= ~(0xffffU << access.data_shift);
                }
                want(step.wave, kept, result.use);
            }
        }
        at += is_double ? 1 : 0;
    }
}

} // namespace ckit::sim::debug
