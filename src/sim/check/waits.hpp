// The simulator finishes a load at once, but a GPU does not: only a wait makes its data safe to use. This
// follows the counters of one wave, and reports a register that is used while its load may be under way.
//
// Vector memory operations return in order, and so do LDS operations, so a count of N covers all but the last N.
// Scalar loads return in any order: only a count of 0 covers them. From gfx11 on, stores have a queue of their own.
#pragma once

#include "sim/check/findings.hpp"
#include "sim/observer.hpp"

namespace ckit::sim::check {

/// In the order of Counter. Before gfx12, scalar memory shares the counter of LDS.
enum class Queue : std::uint8_t { vector_memory, lds, vector_stores, scalar_memory };

/// Names one memory operation of a wave.
struct Ticket {
    Queue queue = Queue::lds;
    std::uint64_t number = 0; ///< from 1, in its queue
};

class Waits {
public:
    Waits() { loads_.reserve(8); }

    [[gnu::always_inline]] void before(Reporter& reporter, const Wave& wave, const InstructionInfo& info) {
        if (pending_.meets(info.touches)) {
            check_registers(reporter, wave, info);
        }
        if (info.is_counted) {
            count(wave, info);
        }
    }

    RegisterMask mask() const { return pending_.mask(); }

    /// A flat load belongs to the queue of the memory that it turns out to reach.
    void access(const InstructionInfo& info, const Access& access);

    /// Of the instruction that is executing.
    Ticket ticket(const InstructionInfo& info) const;

    /// The same, if it reaches global memory, which a flat access may or may not.
    Ticket global_ticket(const InstructionInfo& info) const;

    bool is_done(Ticket ticket) const { return ticket.number <= done_[index(ticket.queue)]; }

    /// The loosest wait that would cover the operation now: "s_waitcnt vmcnt(2)".
    std::string wait_for(Ticket ticket) const;

private:
    struct Load {
        const InstructionInfo* info = nullptr;
        Ticket ticket;
        LaneMask lanes = 0;
    };

    static std::size_t index(Queue queue) { return static_cast<std::size_t>(queue); }

    void check_registers(Reporter& reporter, const Wave& wave, const InstructionInfo& info);
    void count(const Wave& wave, const InstructionInfo& info);
    Counter counter_of(Queue queue) const;
    void issue(Queue queue);
    void leave_at_most(Queue queue, unsigned outstanding);

    std::array<std::uint64_t, counter_count> issued_{};
    std::array<std::uint64_t, counter_count> done_{};
    gpu::Generation generation_{};
    std::vector<Load> loads_;
    RegisterSet pending_; ///< all that `loads_` write
};

} // namespace ckit::sim::check
