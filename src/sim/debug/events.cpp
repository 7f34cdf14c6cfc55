#include "sim/debug/events.hpp"

#include "sim/debug/slice.hpp"

#include <algorithm>

namespace ckit::sim::debug {
namespace {

/// Whether the address is in LDS or in a buffer.
bool set_place(Event& event, const Buffers& buffers, Space space, std::uint64_t address) {
    const LiveBuffer* buffer = space == Space::global ? buffers.holding(address) : nullptr;
    event.buffer = buffer != nullptr ? buffer->number : 0;
    event.byte = buffer != nullptr ? address - buffer->address : space == Space::lds ? address : 0;
    return buffer != nullptr || space == Space::lds;
}

void set_data(Event& event, const Wave& wave, const Operand& operand, unsigned lane, unsigned shift) {
    for (unsigned offset = 0; offset < std::min<unsigned>(operand.count, event.data.size() / 4); ++offset) {
        const std::uint32_t bits = lane_bits(wave, operand, offset, lane) >> shift;
        std::memcpy(&event.data[4 * offset], &bits, sizeof bits);
    }
}

Event event_of(Recording& recording, const Step& step, unsigned lane, Action action, unsigned bytes) {
    return {.position = recording.position(),
            .site = recording.sites().number(*step.instruction),
            .thread = static_cast<std::uint16_t>(step.wave * recording.wave_size() + lane),
            .action = action,
            .bytes = static_cast<std::uint8_t>(std::min<std::size_t>(bytes, sizeof Event::data))};
}

void add_stores(Recording& recording, const Buffers& buffers, const Step& step, const KeptAccess& access,
                std::vector<Event>& events) {
    const Action action = access.kind == AccessKind::atomic ? Action::atomic
                          : access.space == Space::lds      ? Action::lds_store
                                                            : Action::store;
    for_each_lane(access.lanes, [&](unsigned lane) {
        Event event = event_of(recording, step, lane, action, access.bytes);
        if (access.data.present()) {
            set_data(event, recording.wave(step.wave), access.data, lane, access.data_shift);
        } else {
            std::memcpy(event.data.data(), &step.contents[step.new_bytes(access, lane)], event.bytes);
        }
        if (set_place(event, buffers, access.space, access.at[lane])) {
            events.push_back(event);
        }
    });
}

RegisterBits lane_bit(unsigned mask, unsigned lane) {
    return {Operand::Kind::scalar, mask + lane / 32, {1U << lane % 32}};
}

/// Goes back through the whole recording, and wants what each branch of the thread tests.
void follow_branches(Slice& slice, Recording& recording, unsigned thread) {
    const unsigned wave = thread / recording.wave_size();
    const unsigned lane = thread % recording.wave_size();
    recording.seek(recording.size());
    for (std::size_t position = recording.size(); position-- > 0;) {
        const Step& step = recording.step(position);
        const Instruction& instruction = *step.instruction;
        if (step.wave == wave && instruction.category == Category::branch) {
            slice.run(position);
            for (const Operand& read : registers_read(instruction)) {
                if (read.value == sreg::scc || read.value == sreg::vcc || read.value == sreg::exec) {
                    slice.want(wave, lane_bit(read.value, read.value == sreg::scc ? 0 : lane), {.is_control = true});
                }
            }
        }
    }
    slice.run();
}

void want_origin(Slice& slice, Recording& recording, const Buffers& buffers, const Origin& origin) {
    const unsigned lane = origin.thread % recording.wave_size();
    recording.seek(origin.position + (origin.part == Origin::Part::stored_data ? 1 : 0));
    const Step& step = recording.step(origin.position);
    if (origin.part == Origin::Part::address) {
        slice.want_address(step, lane, {.is_control = true});
        slice.want(step.wave, lane_bit(sreg::exec, lane), {.is_control = true});
        if (const Operand& base = step.instruction->sources[source::base]; base.count == 4) {
            slice.want(step.wave, {base.kind, base.value + 2U, {~0U}}, {.is_control = true}); // the descriptor's size
        }
    } else if (origin.part == Origin::Part::stored_data) {
        const LiveBuffer* buffer = buffers.numbered(origin.buffer);
        const std::uint64_t address = (buffer != nullptr ? buffer->address : 0) + origin.byte;
        slice.want_memory(buffer != nullptr ? Space::global : Space::lds, step.wave, lane, address, {});
    } else {
        const Operand& operand = step.instruction->sources[origin.part == Origin::Part::operand_a ? 0 : 1];
        RegisterBits bits{operand.kind, static_cast<unsigned>(operand.value + origin.byte / 4)};
        bits.bits[lane] = 0xffU << 8 * (origin.byte % 4);
        slice.want(step.wave, bits, {});
    }
}

} // namespace

std::vector<Event> list_events(Recording& recording, const Buffers& buffers) {
    std::vector<Event> events;
    std::vector<Event> lds_reads(recording.group().waves.size() * recording.wave_size(), {.action = Action::lds_load});
    for (std::size_t position = 0; position < recording.size(); ++position) {
        recording.seek(position);
        const Step& step = recording.step(position);
        for (const KeptAccess& access : step.accesses) {
            if (access.writes()) {
                add_stores(recording, buffers, step, access, events);
            } else if (access.space == Space::lds) {
                for_each_lane(access.lanes, [&](unsigned lane) {
                    std::uint64_t& digest = lds_reads[step.wave * recording.wave_size() + lane].byte;
                    for (const std::uint8_t byte : recording.group().lds.subspan(access.at[lane], access.bytes)) {
                        digest = digest * 0x100'0000'01b3 + byte;
                    }
                });
            }
        }
        for (unsigned source = 0; source < 2 && step.instruction->category == Category::mfma; ++source) {
            const Operand& operand = step.instruction->sources[source];
            for (unsigned lane = 0; lane < recording.wave_size(); ++lane) {
                const Action action = source == 0 ? Action::operand_a : Action::operand_b;
                events.push_back(event_of(recording, step, lane, action, 4 * operand.count));
                set_data(events.back(), recording.wave(step.wave), operand, lane, 0);
            }
        }
    }
    events.insert(events.end(), lds_reads.begin(), lds_reads.end());
    return events;
}

std::vector<WaveAccess> list_accesses(Recording& recording, const Buffers& buffers) {
    std::vector<WaveAccess> accesses;
    for (std::size_t position = 0; position < recording.size(); ++position) {
        recording.seek(position);
        const Step& step = recording.step(position);
        const Operand& base = step.instruction->sources[source::base];
        for (const KeptAccess& access : step.accesses) {
            WaveAccess listed{
                .position = position, .wave = step.wave, .bytes = access.bytes, .is_store = access.writes()};
            const LiveBuffer* buffer = nullptr;
            if (access.space == Space::global && base.count == 4) {
                const auto word = [&](unsigned offset) {
                    return lane_bits(recording.wave(step.wave), base, offset, 0);
                };
                const std::uint64_t start = std::uint64_t{word(1) & 0xffff} << 32 | word(0);
                buffer = buffers.holding(start);
                listed.has_descriptor = buffer != nullptr;
                listed.base = buffer != nullptr ? start - buffer->address : 0;
                listed.size = word(2);
            }
            if (access.space == Space::global && buffer == nullptr && access.lanes != 0) {
                buffer = buffers.holding(access.at[std::countr_zero(access.lanes)]);
            }
            if (buffer == nullptr && access.space != Space::lds) {
                continue;
            }
            listed.site = recording.sites().number(*step.instruction);
            listed.buffer = buffer != nullptr ? buffer->number : 0;
            listed.places.fill(WaveAccess::inactive);
            for_each_lane(access.suppressed | access.invalid,
                          [&](unsigned lane) { listed.places[lane] = WaveAccess::out_of_range; });
            for_each_lane(access.lanes, [&](unsigned lane) {
                listed.places[lane] = access.at[lane] - (buffer != nullptr ? buffer->address : 0);
            });
            accesses.push_back(listed);
        }
    }
    return accesses;
}

std::vector<Event> list_slice(Recording& recording, const Buffers& buffers, const Origin& origin, std::string& type) {
    std::vector<Event> events;
    bool is_of_branch = false;
    const auto visit = [&](const Link& link) {
        if (is_of_branch && !link.use.is_control) {
            return true;
        }
        if (type.empty() && !link.use.is_control && link.operands->result_type) {
            type = report::to_string(link.type);
        }
        const unsigned bytes = (report::bits_of(link.type) + 7) / 8;
        Event& event =
            events.emplace_back(event_of(recording, recording.step(link.position), link.lane, link.action, bytes));
        event.is_control = link.use.is_control;
        event.is_of_branch = is_of_branch;
        event.type = link.type;
        std::memcpy(event.data.data(), &link.bits, bytes);
        const auto low = static_cast<std::uint32_t>(link.bits);
        const LiveBuffer* target = link.use.is_control ? buffers.holding_low_half(low) : nullptr;
        if (link.action == Action::condition) {
            event.byte = std::hash<std::string>()(link.comparison);
            event.type = link.operands->reads.empty() ? link.type : link.operands->reads[0].type.value_or(link.type);
        } else if (target != nullptr && !link.space) {
            event.bytes = 0;
            event.buffer = target->number;
            event.byte = static_cast<std::uint32_t>(low - target->address);
        } else if (link.space) {
            set_place(event, buffers, *link.space, link.address);
        }
        return true;
    };
    if (origin.part == Origin::Part::operand_a || origin.part == Origin::Part::operand_b) {
        const Operands operands(*recording.step(origin.position).instruction, recording.dispatch().arch);
        const gpu::MatrixType operand =
            origin.part == Origin::Part::operand_a ? operands.matrix->a : operands.matrix->b;
        type = report::to_string(element_type_of(operand, recording.dispatch().arch));
    }
    Slice slice(recording, Slice::Reach::nearest_loads, visit);
    if (origin.part != Origin::Part::nothing) {
        want_origin(slice, recording, buffers, origin);
        slice.run();
    }
    is_of_branch = true;
    Slice branches(recording, Slice::Reach::nearest_loads, visit);
    follow_branches(branches, recording, origin.thread);
    std::ranges::reverse(events);
    std::ranges::stable_sort(events, {}, &Event::position);
    return events;
}

} // namespace ckit::sim::debug
