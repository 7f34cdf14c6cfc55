#include "sim/check/barriers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ckit::sim::check {
namespace {

constexpr const char* advice = "move the barrier out of the condition, or make the condition and the trip count the "
                               "same for the whole workgroup";

} // namespace

Barriers::Barriers(Reporter& reporter, const Workgroup& group) : reporter_(reporter) {
    waves_.reserve(group.waves.size());
    for (const Wave& wave : group.waves) {
        waves_.push_back({.threads = wave.exec()});
    }
}

void Barriers::arrive(const Wave& wave, const InstructionInfo& barrier) {
    WaveState& state = waves_[wave.number];
    state.barrier = &barrier;
    if (const LaneMask absent = state.threads & ~wave.exec(); (absent & ~state.absent) != 0) {
        state.absent |= absent;
        state.skipped = &barrier;
    }
}

void Barriers::access(const Wave& wave, const InstructionInfo& info, const Access& access) {
    const bool is_work =
        access.space == Space::lds || (access.space == Space::global && access.kind != AccessKind::load);
    if (!is_work || access.lanes == 0) {
        return;
    }
    WaveState& state = waves_[wave.number];
    state.work = &info;
    if (const LaneMask late = access.lanes & state.absent; late != 0) {
        report_skip(*state.skipped, info, fmt::format("thread {}", wave.number * wave.size + std::countr_zero(late)));
        state.absent = 0;
    }
}

void Barriers::release(const Workgroup& group) {
    const unsigned first = std::ranges::find(group.waves, Wave::State::at_barrier, &Wave::state)->number;
    const InstructionInfo& barrier = *waves_[first].barrier;
    const InstructionInfo* const common_work = waves_[first].work;
    for (const Wave& wave : group.waves) {
        WaveState& state = waves_[wave.number];
        const InstructionInfo* work = std::exchange(state.work, nullptr);
        if (wave.state == Wave::State::ended) {
            if (work != nullptr && common_work != nullptr && work->address() <= common_work->address() &&
                work->address() < barrier.address()) {
                state.skipped = &barrier;
                state.last_work = work;
            } else if (work != nullptr) {
                report_skip(barrier, *work, fmt::format("wave {}", wave.number));
            }
        } else if (state.barrier != &barrier) {
            const Place own = reporter_.place(barrier);
            const Place other = reporter_.place(*state.barrier);
            if (own.in_syncthreads && other.in_syncthreads && own.identity != other.identity) {
                reporter_.report(Kind::barrier_divergence, barrier, state.barrier->address(), 1, [&] {
                    return Sighting{own, other,
                                    fmt::format("wave {} waits at this barrier while wave {} waits at another, at {}",
                                                first, wave.number, other.name),
                                    advice};
                });
            }
        }
    }
}

void Barriers::report_departure(unsigned wave) {
    report_skip(*waves_[wave].skipped, *waves_[wave].last_work, fmt::format("wave {}", wave));
}

void Barriers::report_skip(const InstructionInfo& barrier, const InstructionInfo& work, const std::string& who) {
    reporter_.report(Kind::barrier_divergence, barrier, 0, 1, [&] {
        return Sighting{.place = reporter_.place(barrier),
                        .message = fmt::format("{} never reaches this barrier, though it works at {}", who,
                                               reporter_.place(work).name),
                        .advice = advice};
    });
}

} // namespace ckit::sim::check
