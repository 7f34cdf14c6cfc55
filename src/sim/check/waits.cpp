#include "sim/check/waits.hpp"

#include <fmt/core.h>

namespace ckit::sim::check {
namespace {

/// A wave stalls rather than let a counter overflow. Scalar loads have no order, so nothing is known of them.
constexpr std::array<unsigned, 3> most_outstanding = {63, 15, ~0U};

Queue queue_of(const Facts& facts) {
    if (facts.instruction.category == Category::smem) {
        return Queue::scalar_memory;
    }
    return facts.in_vmcnt ? Queue::vector_memory : Queue::lds;
}

/// The first register of the load's result that is in `used`.
std::string first_register(const Operand& result, const RegisterSet& used) {
    unsigned offset = 0;
    while (offset + 1 < result.count && !used.has(register_number(result) + offset)) {
        ++offset;
    }
    return register_name(result.kind, result.value + offset);
}

bool is_source(const Facts& facts, const RegisterSet& registers) {
    std::vector<Operand> sources(facts.instruction.sources.begin(), facts.instruction.sources.end());
    std::erase_if(sources, [](const Operand& operand) { return operand.is_constant(); });
    return RegisterSet(sources).meets(registers);
}

} // namespace

Ticket Waits::ticket(const Facts& facts) const {
    const Queue queue = facts.instruction.category == Category::flat ? Queue::lds : queue_of(facts);
    return {queue, issued_[index(queue)]};
}

std::string Waits::wait_for(Ticket ticket) const {
    const std::uint64_t later = ticket.queue == Queue::scalar_memory ? 0 : issued_[index(ticket.queue)] - ticket.number;
    return fmt::format("s_waitcnt {}({})", ticket.queue == Queue::vector_memory ? "vmcnt" : "lgkmcnt", later);
}

void Waits::check_registers(Reporter& reporter, const Wave& wave, const Facts& facts) {
    const Instruction& instruction = facts.instruction;
    const bool by_lane = instruction.category >= Category::valu && instruction.category != Category::mfma &&
                         !instruction.has(crosses_lanes);
    for (const Load& load : loads_) {
        const RegisterSet& loaded = load.facts->writes;
        if (!facts.touches.meets(loaded) || (by_lane && (load.lanes & wave.exec()) == 0)) {
            continue;
        }
        // A later load of the same queue lands later, so it may take the register over.
        const bool in_order = (facts.in_vmcnt || facts.in_lgkmcnt) && queue_of(facts) == queue_of(*load.facts);
        if (in_order && !is_source(facts, loaded)) {
            continue;
        }
        reporter.report(Kind::missing_wait, facts, load.facts->address(), 1, [&] {
            const Place load_place = reporter.place(*load.facts);
            return Sighting{reporter.place(facts), load_place,
                            fmt::format("{} {} {} before any s_waitcnt covers the {} that loads it at {}",
                                        facts.mnemonic(), facts.reads.meets(loaded) ? "reads" : "overwrites",
                                        first_register(load.facts->instruction.result, facts.touches),
                                        load.facts->mnemonic(), load_place.name),
                            wait_for(load.ticket) + " before this line; the compiler adds no wait for a load in inline "
                                                    "assembly, and may move a use that is not tied to your wait"};
        });
    }
}

void Waits::count(const Wave& wave, const Facts& facts) {
    const Instruction& instruction = facts.instruction;
    if (instruction.category == Category::wait) {
        const WaitCounts counts = wait_counts(instruction);
        if (counts.vmcnt) {
            leave_at_most(Queue::vector_memory, *counts.vmcnt);
        }
        if (counts.lgkmcnt) {
            leave_at_most(Queue::lds, *counts.lgkmcnt);
        }
        if (counts.lgkmcnt == 0U) {
            leave_at_most(Queue::scalar_memory, 0);
        }
        return;
    }
    const Queue queue = queue_of(facts);
    issue(queue);
    if (instruction.category == Category::flat) {
        issue(Queue::lds);
    }
    if (instruction.result.present()) {
        const LaneMask lanes = instruction.result.is_vector() ? wave.exec() : all_lanes;
        Load& load = loads_.emplace_back();
        load.facts = &facts;
        load.ticket = {queue, issued_[index(queue)]};
        load.lanes = lanes;
        pending_ |= facts.writes;
    }
}

void Waits::access(const Facts& facts, const Access& access) {
    const Instruction& instruction = facts.instruction;
    if (instruction.category == Category::flat && access.space == Space::lds && instruction.result.present()) {
        loads_.back().ticket = ticket(facts);
    }
}

void Waits::issue(Queue queue) {
    ++issued_[index(queue)];
    leave_at_most(queue, most_outstanding[index(queue)]);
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
            pending_ |= load.facts->writes;
        }
    }
}

} // namespace ckit::sim::check
