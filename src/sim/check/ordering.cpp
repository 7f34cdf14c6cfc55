#include "sim/check/ordering.hpp"

#include <algorithm>
#include <utility>

namespace ckit::sim::check {
namespace {

// An atomic on many addresses is nearly always data, and a record for each would take more memory than the data. It
// counts as a release through its whole allocation, and so do a workgroup's releases past the first few hundred.
constexpr std::size_t most_flags_at_once = 16;
constexpr std::size_t most_exact_releases = 256;

constexpr std::size_t most_stores_kept = 4096; // above what 32 waves can have outstanding

constexpr Flags::Key grid_key = 0;
constexpr Flags::Key runtime_memory_key = 1;

Flags::Key key_of(const Shadow& shadow) {
    return ~shadow.address;
}

/// Adds the dwords that the access takes. Stops, and returns false, once there are more than `most`.
bool add_dwords(std::vector<Flags::Key>& keys, const Access& access, std::size_t most) {
    std::uint64_t previous = 0;
    for (LaneMask left = access.lanes; left != 0 && keys.size() <= most; left &= left - 1) {
        const std::uint64_t address = (*access.addresses)[std::countr_zero(left)];
        for (Flags::Key key = address / 4; address != previous && 4 * key < address + access.bytes; ++key) {
            keys.push_back(key);
        }
        previous = address;
    }
    return keys.size() <= most;
}

void add_allocations(std::vector<Flags::Key>& keys, std::span<const Run> runs) {
    const Shadow* previous = nullptr;
    for (const Run& run : runs) {
        if (run.shadow != std::exchange(previous, run.shadow)) {
            keys.push_back(key_of(*run.shadow));
        }
    }
    if (runs.empty()) {
        keys.push_back(runtime_memory_key);
    }
}

} // namespace

Tick Ordering::advance() {
    if (std::exchange(tick_is_used_, false) && tick_ < last_tick) {
        ++tick_;
    }
    return tick_;
}

void Ordering::forget_finished_stores() {
    std::erase_if(stores_, [&](const Store& store) { return waits_[store.stamp.wave()].is_done(store.ticket); });
}

void Ordering::stored(const Wave& wave, const InstructionInfo& info, Stamp stamp) {
    if (stores_.empty()) {
        stores_.reserve(16);
    } else if (stores_.size() == most_stores_kept) {
        forget_finished_stores();
    }
    stores_.push_back({waits_[wave.number].global_ticket(info), stamp});
}

void Ordering::write_back(const Wave& wave) {
    for (Tick& tick : written_back_) {
        tick = std::max(tick, ordered_from_[wave.number]);
    }
    written_back_[wave.number] = advance();
}

void Ordering::release(const Wave& wave, const InstructionInfo& info, const Access* access, std::span<const Run> runs) {
    if (access != nullptr && access->consecutive && !info.synchronises()) {
        return;
    }
    std::vector<Flags::Key> keys;
    bool is_exact = true;
    if (access == nullptr) {
        keys = {grid_key};
    } else if (const bool is_narrow = add_dwords(keys, *access, info.synchronises() ? most_flags_at_once : 2);
               !is_narrow || release_count_ >= most_exact_releases) {
        if (!is_narrow && !info.synchronises()) {
            return;
        }
        is_exact = false;
        keys.clear();
        add_allocations(keys, runs);
    }
    for (const Run& run : runs) {
        if (!run.shadow->has_flags) {
            run.shadow->has_flags = true;
        }
    }
    release_count_ += is_exact && tick_is_used_ ? keys.size() : 0;
    Release release{&info, wave.number, advance(), ordered_from_[wave.number], written_back_};
    forget_finished_stores();
    for (const Store& store : stores_) {
        if (store.stamp.wave() == wave.number) {
            release.unfinished.push_back({store.stamp.site(), store.stamp.tick()});
        }
    }
    flags_.release(serial_, keys, release, !is_exact);
}

void Ordering::prepare_acquisition(const Access* access, std::span<const Run> runs) {
    if (access == nullptr) {
        keys_.push_back(grid_key);
        return;
    }
    add_dwords(keys_, *access, ~std::size_t{0});
    add_allocations(keys_, runs);
    for (const Run& run : runs) {
        read_shadows_.push_back(run.shadow);
    }
}

void Ordering::acquire(const Wave& wave, const InstructionInfo& info) {
    const bool may_hear = read_shadows_.empty() ||
                          std::ranges::any_of(read_shadows_, [](const Shadow* read) { return read->has_flags.load(); });
    for (const auto& [flag, count] : may_hear ? flags_.read(serial_, keys_) : std::vector<Heard>()) {
        const auto [known, is_new] = acquisitions_.try_emplace(flag);
        if (is_new) {
            heard_.push_back(flag);
        }
        const Acquisition* last = last_acquisition(flag, wave.number, false);
        if (last == nullptr || last->count < count) {
            known->second.push_back({&info, count, invalidations_, now(), wave.number});
            ++acquisition_count_;
        }
    }
    keys_.clear();
    read_shadows_.clear();
}

const Ordering::Acquisition* Ordering::last_acquisition(const Flag* flag, unsigned wave, bool fenced) const {
    const auto known = acquisitions_.find(flag);
    if (known == acquisitions_.end()) {
        return nullptr;
    }
    const auto last = std::find_if(known->second.rbegin(), known->second.rend(), [&](const Acquisition& acquisition) {
        return (acquisition.wave == wave || is_before(acquisition.tick, ordered_from_[wave])) &&
               (!fenced || acquisition.invalidations < invalidations_);
    });
    return last != known->second.rend() ? &*last : nullptr;
}

Ordering::Verdict Ordering::judge(Stamp earlier, unsigned wave, Needs needs) {
    if (heard_.empty()) {
        return {};
    }
    const std::array<std::uint64_t, 3> state = {acquisition_count_, invalidations_, ordered_from_[wave]};
    Judged& last = last_judged_;
    if (last.stamp != earlier.bits || last.wave != wave || last.needs != needs || last.state != state) {
        last = {earlier.bits, wave, needs, state, find_verdict(earlier, wave, needs)};
    }
    return last.verdict;
}

Ordering::Verdict Ordering::find_verdict(Stamp earlier, unsigned wave, Needs needs) {
    const auto ask = [&](bool fenced) {
        const auto count_heard = [&](const Flag* flag) {
            const Acquisition* last = last_acquisition(flag, wave, fenced);
            return last != nullptr ? last->count : 0;
        };
        return flags_.ask({earlier, needs.wait, needs.write_back, count_heard, heard_}, search_budget_);
    };
    Flags::Answer answer = ask(false);
    Verdict verdict{.is_ordered = answer.reach != Flags::Reach::no};
    if (answer.flag == nullptr) {
        return verdict;
    }
    if (answer.reach == Flags::Reach::unpublished) {
        verdict.unfenced_write = answer.writer;
        verdict.flag = answer.flag->key;
    }
    if (needs.invalidation) {
        const Flags::Answer fenced = invalidations_ != 0 ? ask(true) : Flags::Answer{};
        if (fenced.reach < answer.reach ||
            (fenced.flag == nullptr && last_acquisition(answer.flag, wave, true) == nullptr)) {
            verdict.unfenced_read = last_acquisition(answer.flag, wave, false)->info;
        }
    }
    return verdict;
}

} // namespace ckit::sim::check
