#include "sim/check/waits.hpp"

#include <fmt/core.h>

namespace ckit::sim::check {
namespace {

Queue queue_of(const InstructionInfo& info) {
    if (info.instruction.category == Category::smem) {
        return Queue::scalar_memory;
    }
    const Traits& traits = info.instruction.traits;
    return traits.raises(Counter::vm)      ? Queue::vector_memory
           : traits.raises(Counter::store) ? Queue::vector_stores
                                           : Queue::lds;
}

/// The first register of the load's result that is in `used`.
std::string first_register(const Operand& result, const RegisterSet& used) {
    unsigned offset = 0;
    while (offset + 1 < result.count && !used.has(register_number(result) + offset)) {
        ++offset;
    }
    return register_name(result.kind, result.value + offset);
}

bool is_source(const InstructionInfo& info, const RegisterSet& registers) {
    std::vector<Operand> sources(info.instruction.sources.begin(), info.instruction.sources.end());
    std::erase_if(sources, [](const Operand& operand) { return operand.is_constant(); });
    return RegisterSet(sources).meets(registers);
}

/// Whether the load fills one half of a register, and the instruction names only the other.
bool spares_half(const Instruction& instruction, const Instruction& load) {
    if (load.traits.halves == 0) {
        return false;
    }
    const bool loads_high = load.traits.high_halves != 0;
    const auto spares = [&](const Operand& operand, unsigned bit) {
        const bool names_it = operand.is_vector() && load.result.value - operand.value < operand.count;
        const bool is_half = bit <= Traits::result_half && (instruction.traits.halves >> bit & 1) != 0;
        return !names_it || (is_half && ((instruction.traits.high_halves >> bit & 1) != 0) != loads_high);
    };
    for (unsigned source = 0; source < instruction.sources.size(); ++source) {
        if (!spares(instruction.sources[source], source < Traits::result_half ? source : source + 1)) {
            return false;
        }
    }
    return spares(instruction.result, Traits::result_half);
}

} // namespace

Counter Waits::counter_of(Queue queue) const {
    const bool shares_counter = queue == Queue::scalar_memory && generation_ != gpu::Generation::gfx12;
    return shares_counter ? Counter::lgkm : static_cast<Counter>(queue);
}

Ticket Waits::ticket(const InstructionInfo& info) const {
    const Queue queue = info.instruction.category == Category::flat ? Queue::lds : queue_of(info);
    return {queue, issued_[index(queue)]};
}

Ticket Waits::global_ticket(const InstructionInfo& info) const {
    return {queue_of(info), issued_[index(queue_of(info))]};
}

std::string Waits::wait_for(Ticket ticket) const {
    const std::uint64_t later = ticket.queue == Queue::scalar_memory ? 0 : issued_[index(ticket.queue)] - ticket.number;
    return wait_text(generation_, counter_of(ticket.queue), later);
}

void Waits::check_registers(Reporter& reporter, const Wave& wave, const InstructionInfo& info) {
    const Instruction& instruction = info.instruction;
    const bool by_lane = instruction.category >= Category::valu && instruction.category != Category::mfma &&
                         !instruction.has(crosses_lanes);
    for (const Load& load : loads_) {
        const RegisterSet& loaded = load.info->writes;
        if (!info.touches.meets(loaded) || (by_lane && (load.lanes & wave.exec()) == 0) ||
            spares_half(instruction, load.info->instruction)) {
            continue;
        }
        // A later load of the same queue lands later, so it may take the register over.
        const bool in_order = (info.in_vmcnt || info.in_lgkmcnt) && queue_of(info) == queue_of(*load.info);
        if (in_order && !is_source(info, loaded)) {
            continue;
        }
        reporter.report(Kind::missing_wait, info, load.info->address(), 1, [&] {
            const Place load_place = reporter.place(*load.info);
            return Sighting{reporter.place(info), load_place,
                            fmt::format("{} {} {} before any {} covers the {} that loads it at {}", info.mnemonic(),
                                        info.reads.meets(loaded) ? "reads" : "overwrites",
                                        first_register(load.info->instruction.result, info.touches),
                                        generation_ == gpu::Generation::gfx12 ? "wait" : "s_waitcnt",
                                        load.info->mnemonic(), load_place.name),
                            wait_for(load.ticket) + " before this line; the compiler adds no wait for a load in inline "
                                                    "assembly, and may move a use that is not tied to your wait"};
        });
    }
}

void Waits::count(const Wave& wave, const InstructionInfo& info) {
    const Instruction& instruction = info.instruction;
    generation_ = wave.generation;
    if (instruction.category == Category::wait) {
        for (const Queue queue : {Queue::vector_memory, Queue::lds, Queue::vector_stores, Queue::scalar_memory}) {
            if (issued_[index(queue)] == done_[index(queue)]) {
                continue;
            }
            const auto most = instruction.traits.waits_for(counter_of(queue));
            if (most && (queue != Queue::scalar_memory || *most == 0)) {
                leave_at_most(queue, *most);
            }
        }
        return;
    }
    const Queue queue = queue_of(info);
    issue(queue);
    if (instruction.category == Category::flat) {
        issue(Queue::lds);
    }
    if (instruction.result.present()) {
        const LaneMask lanes = instruction.result.is_vector() ? wave.exec() : all_lanes;
        Load& load = loads_.emplace_back();
        load.info = &info;
        load.ticket = {queue, issued_[index(queue)]};
        load.lanes = lanes;
        pending_ |= info.writes;
    }
}

void Waits::access(const InstructionInfo& info, const Access& access) {
    const Instruction& instruction = info.instruction;
    if (instruction.category == Category::flat && access.space == Space::lds && instruction.result.present()) {
        loads_.back().ticket = ticket(info);
    }
}

void Waits::issue(Queue queue) {
    ++issued_[index(queue)];
    if (queue != Queue::scalar_memory) { // it has no order, so nothing is known of which have finished
        leave_at_most(queue, most_outstanding(generation_, counter_of(queue)));
    }
}

void Waits::leave_at_most(Queue queue, unsigned outstanding) {
    const std::size_t at = index(queue);
    if (issued_[at] - done_[at] <= outstanding) {
        return;
    }
    done_[at] = issued_[at] - outstanding;
    if (std::erase_if(loads_, [&](const Load& load) { return is_done(load.ticket); }) > 0) {
        pending_ = {};
        for (const Load& load : loads_) {
            pending_ |= load.info->writes;
        }
    }
}

} // namespace ckit::sim::check
