#include "sim/streams/shake.hpp"

#include <algorithm>
#include <random>
#include <utility>

namespace ckit::sim {
namespace {

constexpr std::uint8_t poison = 0xff;

/// Of one allocation. Poison makes pages resident, and programs allocate far more than they use.
constexpr std::uint64_t most_poisoned_bytes = 256 << 20;

class WaveShaker final : public WorkgroupObserver {
public:
    WaveShaker(std::uint64_t seed, const Workgroup& group)
        : random_(static_cast<std::uint32_t>(seed >> 32)), turns_to_miss_(group.waves.size()) {
        draw();
    }

    void access(const Wave& /*wave*/, const Instruction& instruction, const Access& access) override {
        accessed_ = access.space;
        loads_to_lds_ |= instruction.has(to_lds);
    }

    RegisterMask after(const Wave& wave, const Instruction& /*instruction*/) override {
        const auto accessed = std::exchange(accessed_, std::nullopt);
        unsigned& to_miss = turns_to_miss_[wave.number];
        Wave::State& state = wave.group->waves[wave.number].state;
        if (accessed == Space::lds && runs_ahead_ && !loads_to_lds_) {
            wave.group->waves[wave.number].gave_way = true; // or its next LDS store would wait for the other waves
        }
        if (state == Wave::State::running) {
            if (to_miss > 0) {
                --to_miss;
                state = Wave::State::giving_way;
            } else if (interleaved_ && accessed && accessed != Space::scratch && one_in(2)) {
                // To yield lets other workgroups run too.
                state = accessed == Space::global && one_in(2) ? Wave::State::yielded : Wave::State::giving_way;
            }
        }
        return to_miss > 0 ? ~RegisterMask{0} : 0;
    }

    void barrier(const Workgroup& /*group*/) override { draw(); }

private:
    bool one_in(unsigned count) { return (random_() >> 8) % count == 0; }

    /// Until the next barrier, waves start in a new order, and either run through or change at memory accesses.
    void draw() {
        std::ranges::generate(turns_to_miss_, [&] { return (random_() >> 8) % turns_to_miss_.size(); });
        interleaved_ = one_in(2);
        runs_ahead_ = !one_in(4);
    }

    std::minstd_rand random_;
    std::vector<unsigned> turns_to_miss_; ///< by wave
    bool interleaved_ = false;
    bool runs_ahead_ = false;
    bool loads_to_lds_ = false;     ///< such a load takes hundreds of cycles, so it does not overtake other waves
    std::optional<Space> accessed_; ///< by the instruction that is running
};

class Shaker final : public Observer {
public:
    explicit Shaker(std::uint64_t seed) : seed_(seed) {}

    bool follows_overlap() const override { return true; }

    void allocated(const Allocation& allocation) override {
        if (allocation.kind == MemoryKind::device) {
            std::memset(allocation.data(), poison, std::min(allocation.size, most_poisoned_bytes));
        }
    }

    std::unique_ptr<WorkgroupObserver> begin_workgroup(const Workgroup& group) override {
        if (std::ranges::all_of(group.waves, [](const Wave& wave) { return wave.state == Wave::State::running; })) {
            std::ranges::fill(group.lds, poison);
            for (const Wave& wave : group.waves) {
                std::ranges::fill(std::as_writable_bytes(wave.scratch), std::byte{poison});
            }
        }
        constexpr std::uint64_t golden = 0x9e37'79b9'7f4a'7c15;
        std::uint64_t seed = 0;
        for (const std::uint64_t part : {seed_, group.dispatch->number, group.number}) {
            seed = ((seed ^ seed >> 29) + part + 1) * golden;
        }
        return std::make_unique<WaveShaker>(seed, group);
    }

private:
    std::uint64_t seed_;
};

} // namespace

std::shared_ptr<Observer> make_shaker(std::uint64_t seed) {
    return std::make_shared<Shaker>(seed);
}

} // namespace ckit::sim
