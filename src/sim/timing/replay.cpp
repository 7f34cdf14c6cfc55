#include "sim/timing/replay.hpp"

#include "sim/timing/memory_path.hpp"

#include <array>
#include <cmath>
#include <utility>

namespace ckit::sim::timing {
namespace {

constexpr double never = HUGE_VAL;

/// The operations that a wave has counted in one of its counters. They are taken to end in order.
class Outstanding {
public:
    struct Operation {
        double done = 0;
        Cause cause = Cause::memory_wait;
    };

    static constexpr unsigned most = 63;

    void add(Operation operation) {
        const Operation last = all_but(0);
        ring_[++count_ % ring_.size()] = operation.done >= last.done ? operation : last;
    }

    /// The one that has to end for only `left` to be left.
    Operation all_but(unsigned left) const {
        return left < count_ && left <= most ? ring_[(count_ - left) % ring_.size()] : Operation{};
    }

    void clear() { count_ = 0; }

private:
    std::array<Operation, most + 1> ring_;
    unsigned count_ = 0;
};

struct Simd {
    Queue vector;
    Queue matrix;
    bool has_matrix_work = false; ///< the last to take `matrix` was no packed instruction
};

struct Group;

struct Player {
    double now = 0; ///< when it may issue
    const Step* next = nullptr;
    const Step* end = nullptr;
    Group* group = nullptr;
    Simd* simd = nullptr;
    unsigned slot = 0;
    double born = 0;
    bool at_barrier = false;
    std::array<Outstanding, most_counters> counters;
};

struct Group {
    const WorkgroupTrace* trace = nullptr;
    std::span<Player> players;
    unsigned alive = 0;
    unsigned at_barrier = 0;
    double latest = 0; ///< that a wave has reached a barrier or its end
};

class ComputeUnit {
public:
    ComputeUnit(const Round& round, const gpu::TimingParameters& machine, ReplayLog* log)
        : round_(round), machine_(machine), log_(log), path_(machine, round.active_cus),
          simds_(gpu::target(machine.product->arch).simds_per_cu),
          groups_(std::min<std::size_t>(round.resident, round.workgroups.size())), lane_share_(round.wave_size / 64.0) {
        std::size_t waves = 0;
        for (const WorkgroupTrace* trace : round.workgroups) {
            waves = std::max(waves, trace->waves.size());
        }
        players_.resize(waves * groups_.size());
        ready_.assign(players_.size(), never);
        for (unsigned slot = 0; slot < players_.size(); ++slot) {
            players_[slot].slot = slot;
            players_[slot].simd = &simds_[slot % simds_.size()];
            players_[slot].group = &groups_[slot / waves];
            groups_[slot / waves].players = std::span(players_).subspan(slot / waves * waves, waves);
        }
        simds_are_shared_ = players_.size() > simds_.size();
    }

    Replayed run() {
        for (Group& group : groups_) {
            start_next(group, 0);
        }
        while (play_earliest()) {
        }
        Replayed result{.cycles = end_,
                        .write_back = std::max(path_.fabric.drained() - end_, 0.0),
                        .busy = {.lds = lds_.busy,
                                 .l1 = path_.l1.busy,
                                 .l2 = path_.l2.busy,
                                 .fabric = path_.fabric.busy,
                                 .memory = path_.memory.busy}};
        for (const Simd& simd : simds_) {
            result.busy.matrix += simd.matrix.busy / simds_.size();
            result.busy.vector += simd.vector.busy / simds_.size();
        }
        return result;
    }

private:
    void start_next(Group& group, double now) {
        if (started_ == round_.workgroups.size()) {
            return;
        }
        const WorkgroupTrace& trace = *round_.workgroups[started_++];
        const double neighbours = std::ceil(round_.active_cus / machine_.dies);
        now = dispatcher_.serve(now, neighbours * trace.waves.size() * machine_.die_cycles_per_wave) +
              machine_.workgroup_start;
        group.trace = &trace;
        group.alive = trace.waves.size();
        for (unsigned wave = 0; wave < group.alive; ++wave) {
            Player& player = group.players[wave];
            player.next = trace.waves[wave].data();
            player.end = player.next + trace.waves[wave].size();
            ready_[player.slot] = player.born = player.now = now;
            std::ranges::for_each(player.counters, &Outstanding::clear);
        }
    }

    /// Plays a wave until it would take a shared unit ahead of another wave's turn. False when all have ended.
    bool play_earliest() {
        std::size_t earliest = 0;
        double second = never;
        for (std::size_t slot = 1; slot < ready_.size(); ++slot) {
            second = std::min(second, std::max(ready_[slot], ready_[earliest]));
            earliest = ready_[slot] < ready_[earliest] ? slot : earliest;
        }
        if (ready_[earliest] == never) {
            return false;
        }
        Player& player = players_[earliest];
        const Op first_shared = simds_are_shared_ ? Op::vector : Op::lds;
        for (; player.next != player.end; ++player.next) {
            const Step& step = *player.next;
            if (step.op >= first_shared && player.now > second) {
                ready_[earliest] = player.now;
                return true;
            }
            if (step.op == Op::barrier && round_.without != Without::barriers) {
                arrive_at_barrier(player);
                return true;
            }
            play(player, step);
        }
        finish(player);
        return true;
    }

    void stall(Player& player, const Step& step, Cause cause, double until) {
        if (log_ != nullptr && until > player.now) {
            log_->stalled(player.slot, step, cause, player.now, until);
        }
        player.now = std::max(player.now, until);
    }

    void wait(Player& player, const Step& step, unsigned left) {
        const auto [done, cause] = player.counters[step.counter].all_but(left);
        stall(player, step, cause, done);
    }

    void play(Player& player, const Step& step) {
        switch (step.op) {
        case Op::scalar:
        case Op::barrier:
            player.now += machine_.issue;
            break;
        case Op::jump:
            player.now += machine_.taken_branch;
            break;
        case Op::idle:
            stall(player, step, Cause::nop, player.now + step.amount * machine_.issue);
            break;
        case Op::wait:
            wait(player, step, step.amount);
            break;
        case Op::vector:
            play_vector(player, step, machine_.vector_cycles);
            break;
        case Op::vector_quarter_rate:
            play_vector(player, step, 4 * machine_.vector_cycles);
            break;
        case Op::vector_f64:
            play_vector(player, step, machine_.f64_cycles);
            break;
        case Op::vector_packed_f32:
            play_packed(player, step);
            break;
        case Op::matrix:
            play_matrix(player, step);
            break;
        case Op::lds:
            play_lds(player, step);
            break;
        case Op::scalar_memory:
            player.counters[step.counter].add(
                {path_.scalar_access(player.now, request_of(player, step)), Cause::scalar_wait});
            player.now += machine_.issue;
            break;
        case Op::vector_memory:
            play_vector_memory(player, step);
            break;
        }
    }

    void play_vector(Player& player, const Step& step, double cycles_of_64_lanes) {
        if (round_.without != Without::vector_work) {
            const double cycles = cycles_of_64_lanes * lane_share_;
            stall(player, step, Cause::vector_busy, player.simd->vector.serve(player.now, cycles));
            player.now += std::max(cycles, machine_.issue);
        }
    }

    void play_packed(Player& player, const Step& step) {
        Queue& matrix = player.simd->matrix;
        if (round_.without != Without::vector_work) {
            stall(player, step, player.simd->has_matrix_work ? Cause::matrix_busy : Cause::vector_busy, matrix.free);
            player.simd->has_matrix_work = false;
            play_vector(player, step, machine_.packed_f32_cycles);
            matrix.free = player.now;
        }
    }

    void play_matrix(Player& player, const Step& step) {
        Simd& simd = *player.simd;
        simd.has_matrix_work = true;
        // Its operands take the vector unit for a moment, which need not keep other waves' earlier work waiting.
        stall(player, step, Cause::vector_busy, simd.vector.free);
        simd.vector.free = player.now + machine_.matrix_issue;
        stall(player, step, Cause::matrix_busy, simd.matrix.serve(player.now, step.amount));
        player.now += machine_.matrix_issue;
    }

    double lds_cycles(const Step& step) const {
        constexpr int least = 2; // of a permute, which uses no bank
        if (round_.without == Without::lds_work) {
            return 0;
        }
        return std::max(step.amount - (round_.without == Without::lds_conflicts ? step.conflicts : 0), least);
    }

    void play_lds(Player& player, const Step& step) {
        stall(player, step, Cause::lds_busy, lds_.free - machine_.lds_queue);
        lds_.serve(player.now, lds_cycles(step));
        player.counters[step.counter].add({lds_.free + machine_.lds_latency, Cause::lds_wait});
        player.now += machine_.lds_issue + step.stored_dwords * machine_.lds_issue_per_stored_dword * lane_share_;
    }

    static const Request& request_of(const Player& player, const Step& step) {
        return player.group->trace->requests[step.request];
    }

    void play_vector_memory(Player& player, const Step& step) {
        const Request& request = request_of(player, step);
        if (round_.without == Without::scratch && request.buffer == scratch_buffer) {
            player.counters[step.counter].add({});
            return;
        }
        wait(player, step, Outstanding::most - 1);
        stall(player, step, Cause::memory_busy, path_.accepts_at());
        double done = path_.vector_access(player.now, request, round_.without == Without::scattered_lanes);
        if (step.amount != 0) { // it goes on to the LDS, whose time is taken now, since queues are filled in order
            lds_.serve(player.now, lds_cycles(step));
            done = std::max(done, lds_.free);
        }
        player.counters[step.counter].add({done, Cause::memory_wait});
        player.now += machine_.memory_issue;
    }

    void arrive_at_barrier(Player& player) {
        player.at_barrier = true;
        ++player.group->at_barrier;
        leave(player);
    }

    void finish(Player& player) {
        for (const Outstanding& counter : player.counters) {
            const auto [done, cause] = counter.all_but(0);
            if (done > player.now) {
                stall(player, player.end[-1], cause, done);
            }
        }
        if (log_ != nullptr) {
            log_->lived(player.slot, player.born, player.now);
        }
        end_ = std::max(end_, player.now);
        --player.group->alive;
        leave(player);
    }

    /// The wave has ended or is at a barrier, and others may have been waiting for that.
    void leave(Player& player) {
        Group& group = *player.group;
        ready_[player.slot] = never;
        group.latest = std::max(group.latest, player.now);
        if (group.alive == 0) {
            start_next(group, group.latest);
        } else if (group.at_barrier == group.alive) {
            group.at_barrier = 0;
            for (Player& waiting : group.players) {
                if (std::exchange(waiting.at_barrier, false)) {
                    stall(waiting, *waiting.next++, Cause::barrier, group.latest + machine_.barrier);
                    ready_[waiting.slot] = waiting.now;
                }
            }
        }
    }

    const Round& round_;
    const gpu::TimingParameters& machine_;
    ReplayLog* log_;
    MemoryPath path_;
    Queue lds_;
    Queue dispatcher_;
    std::vector<Simd> simds_;
    std::vector<Group> groups_;
    std::vector<Player> players_;
    std::vector<double> ready_; ///< of each player: when it goes on
    double lane_share_;
    bool simds_are_shared_ = false;
    std::size_t started_ = 0;
    double end_ = 0;
};

} // namespace

Replayed replay(const Round& round, const gpu::TimingParameters& machine, ReplayLog* log) {
    return ComputeUnit(round, machine, log).run();
}

} // namespace ckit::sim::timing
