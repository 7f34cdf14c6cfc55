#include "sim/run/slot.hpp"

#include "gpu/arch.hpp"
#include "sim/run/execute.hpp"

#include <algorithm>

namespace ckit::sim {
namespace {

using State = Wave::State;

constexpr std::size_t most_states_seen = 4096;

std::size_t divide_up(std::size_t value, std::size_t divisor) {
    return (value + divisor - 1) / divisor;
}

std::size_t wave_count(const Dispatch& dispatch, const Extent& size) {
    return divide_up(size[0] * size[1] * size[2], dispatch.launch.kernel->descriptor.wave_size());
}

void mix(std::size_t& hash, std::span<const std::byte> bytes) {
    hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

} // namespace

Slot::Slot(const Dispatch& dispatch, const WaveStart& start)
    : start_(start), waves_(wave_count(dispatch, dispatch.launch.workgroup_size)),
      registers_(std::make_unique_for_overwrite<Lanes[]>(waves_.size() * vreg::count)) {
    const std::size_t granule = gpu::target(dispatch.arch).lds_granule_bytes;
    const std::size_t scratch_dwords = divide_up(dispatch.scratch_bytes, 4);
    lds_.resize(divide_up(divide_up(dispatch.lds_bytes, granule) * granule, sizeof(Lanes)));
    scratch_.resize(waves_.size() * scratch_dwords);

    group_.dispatch = &dispatch;
    group_.row_cache = &row_cache_;
    group_.lds = {reinterpret_cast<std::uint8_t*>(lds_.data()), dispatch.lds_bytes};
    group_.lds_allocated = lds_.size() * sizeof(Lanes);
    for (unsigned number = 0; number < waves_.size(); ++number) {
        Wave& wave = waves_[number];
        wave.group = &group_;
        wave.number = number;
        wave.vector = &registers_[number * vreg::count];
        wave.scratch = std::span(scratch_).subspan(number * scratch_dwords, scratch_dwords);
    }
}

void Slot::begin(std::uint64_t workgroup_number, std::span<const std::shared_ptr<Observer>> observers) {
    const Dispatch& dispatch = *group_.dispatch;
    group_.number = workgroup_number;
    Extent size = dispatch.launch.workgroup_size;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        group_.id[axis] = workgroup_number % dispatch.workgroups[axis];
        workgroup_number /= dispatch.workgroups[axis];
        const std::uint64_t items_left = dispatch.launch.grid[axis] - std::uint64_t{group_.id[axis]} * size[axis];
        size[axis] = std::min<std::uint64_t>(size[axis], items_left);
    }
    group_.waves = std::span(waves_).first(wave_count(dispatch, size));
    for (Wave& wave : group_.waves) {
        start_.apply(wave, size);
        wave.gave_way = false;
    }
    std::ranges::fill(std::as_writable_bytes(std::span(lds_)), std::byte{});
    if (!states_seen_.empty()) {
        states_seen_ = {};
    }
    watch(observers);
    for (Wave& wave : group_.waves) {
        wave.next = wave.observed ? wave.next : start_.hot_kernel().entry();
    }
}

void Slot::watch(std::span<const std::shared_ptr<Observer>> observers) {
    observers_.clear();
    for (const auto& observer : observers) {
        if (auto watcher = observer->begin_workgroup(group_)) {
            observers_.push_back(std::move(watcher));
        }
    }
    group_.observers = observers_;
    for (Wave& wave : group_.waves) {
        wave.observed = std::ranges::any_of(observers_, &WorkgroupObserver::watches_instructions);
        wave.watched = ~RegisterMask{0};
    }
}

Turn Slot::take_turn() {
    for (Wave& wave : group_.waves) {
        wave.slice = Wave::full_slice;
        wave.polled = false;
        if (wave.state == State::yielded) {
            wave.state = State::running;
        }
    }
    do {
        for (Wave& wave : group_.waves) {
            if (wave.state == State::running || wave.state == State::giving_way) {
                execute(wave);
            }
        }
    } while (any_is(State::giving_way) || pass_barrier());

    if (std::ranges::all_of(group_.waves, [](const Wave& wave) { return wave.state == State::ended; })) {
        for (const auto& observer : observers_) {
            observer->end(group_);
        }
        observers_.clear();
        group_.observers = {};
        return Turn::finished;
    }
    if (repeats_a_state()) {
        return Turn::stuck;
    }
    return std::ranges::any_of(group_.waves, &Wave::polled) ? Turn::waiting : Turn::working;
}

bool Slot::any_is(State state) const {
    return std::ranges::find(group_.waves, state, &Wave::state) != group_.waves.end();
}

bool Slot::pass_barrier() {
    if (!any_is(State::at_barrier) || any_is(State::yielded)) {
        return false;
    }
    for (const auto& observer : observers_) {
        observer->barrier(group_);
    }
    for (Wave& wave : group_.waves) {
        if (wave.state == State::at_barrier) {
            wave.state = State::running;
        }
    }
    return true;
}

// A loop that does work nearly always counts in a scalar register, so the rest is hashed only when those repeat.
bool Slot::repeats_a_state() {
    if (states_seen_.size() > most_states_seen) {
        states_seen_.clear();
    }
    std::size_t hash = 0;
    for (const Wave& wave : group_.waves) {
        hash += std::hash<const Instruction*>()(wave.next);
        mix(hash, std::as_bytes(std::span(wave.scalar)));
    }
    if (states_seen_.insert(hash).second) {
        return false;
    }
    for (const Wave& wave : group_.waves) {
        for (const std::span<Lanes> storage : {start_.vgprs(wave), start_.agprs(wave), wave.scratch}) {
            for (const Lanes& each : storage) {
                mix(hash, std::as_bytes(std::span(each).first(wave.size)));
            }
        }
    }
    mix(hash, std::as_bytes(group_.lds));
    return !states_seen_.insert(hash).second;
}

Site Slot::site() const {
    const Wave& wave = *std::ranges::find(group_.waves, State::yielded, &Wave::state);
    return {wave.last_poll.instruction != nullptr ? wave.last_poll.instruction : wave.next, group_.id, wave.number};
}

} // namespace ckit::sim
