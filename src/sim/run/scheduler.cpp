#include "sim/run/scheduler.hpp"

#include "gpu/arch.hpp"
#include "sim/run/slot.hpp"
#include "sim/run/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <numeric>
#include <random>
#include <utility>

namespace ckit::sim {
namespace {

using namespace std::chrono_literals;
using Slots = std::vector<std::unique_ptr<Slot>>;

/// A dispatch is set aside after this many rounds in which no workgroup moves on, and none of the words that they poll
/// changes. A wave that repeats its state is sure to be waiting; one that sleeps or counts its tries may not be.
constexpr unsigned stuck_rounds = 2;
constexpr unsigned waiting_rounds = 64;

/// A thread that waits gives its workgroups to the others, once none of them has done work for this long.
constexpr auto handover_patience = 100ms;
constexpr auto stuck_pause = 1ms;

/// A wait that counts its tries looks like work, so after this many rounds another workgroup starts anyway.
constexpr unsigned rounds_before_company = 64;

/// How many workgroups a thread runs side by side where the order is shaken.
constexpr std::size_t shaken_company = 4;

/// An upper bound of the workgroups that the GPU holds at once, by waves, registers and LDS.
std::uint64_t most_resident(const Dispatch& dispatch) {
    const gpu::Target& target = gpu::target(dispatch.arch);
    const Extent& size = dispatch.launch.workgroup_size;
    const unsigned waves = (size[0] * size[1] * size[2] - 1) / dispatch.launch.kernel->descriptor.wave_size() + 1;
    const unsigned by_registers = target.vector_registers / std::max(dispatch.launch.kernel->vgprs, 1U);
    const unsigned by_waves = target.simds_per_cu * std::min(target.max_waves_per_simd, by_registers) / waves;
    const unsigned by_lds = target.lds_bytes / std::max(dispatch.lds_bytes, 1U);
    return std::uint64_t{std::max(std::min(by_waves, by_lds), 1U)} * gpu::usual_product(dispatch.arch).compute_units;
}

/// The numbers of the workgroups to run, in their order. Nothing for all of them, from the first.
std::optional<std::vector<std::uint64_t>> workgroup_order(const Dispatch& dispatch,
                                                          const Scheduler::Observers& observers) {
    for (const auto& observer : observers) {
        if (auto chosen = observer->chosen_workgroups(dispatch)) {
            return chosen;
        }
    }
    if (!dispatch.launch.shake) {
        return std::nullopt;
    }
    // GPUs start workgroups in order, and scans that look back count on it. Those that are resident together may run in
    // any order.
    std::vector<std::uint64_t> order(dispatch.workgroup_count());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937_64 random(*dispatch.launch.shake + dispatch.number);
    const std::uint64_t together = gpu::usual_product(dispatch.arch).compute_units;
    for (std::uint64_t first = 0; first < order.size(); first += together) {
        std::shuffle(order.data() + first, order.data() + std::min<std::uint64_t>(first + together, order.size()),
                     random);
    }
    return order;
}

} // namespace

/// What the threads of a dispatch share.
struct Scheduler::Shared {
    const Dispatch& dispatch;
    Observers observers;
    unsigned threads;
    WaveStart start{dispatch};
    std::optional<std::vector<std::uint64_t>> order = workgroup_order(dispatch, observers);
    std::uint64_t count = order ? order->size() : dispatch.workgroup_count();

    /// Workgroups taken at a time: neighbours use neighbouring memory.
    std::uint64_t batch = dispatch.launch.shake ? 1 : std::clamp<std::uint64_t>(count / (64 * threads), 1, 64);
    std::uint64_t resident_limit = most_resident(dispatch);

    std::mutex mutex; ///< for the next three
    Slots set_aside;  ///< workgroups that no thread holds
    unsigned workers = 0;
    std::optional<Progress> all_wait; ///< set by a thread that held every workgroup

    std::atomic<bool> failed = false;
    std::exception_ptr failure;
    alignas(64) std::atomic<std::uint64_t> next_workgroup = 0;
    std::atomic<std::uint64_t> slots = 0;
    std::atomic<unsigned> busy_workers = 0;
    std::atomic<std::uint64_t> recoveries = 0;
};

namespace {

/// Handlers compute in the default rounding mode and with denormals, whatever the program has set for itself.
class DefaultFloatEnvironment {
public:
    DefaultFloatEnvironment() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
    ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
};

class Worker {
public:
    explicit Worker(Scheduler::Shared& shared) : shared_(shared) {
        const std::scoped_lock lock(shared_.mutex);
        ++shared_.workers;
        ++shared_.busy_workers;
        shared_.all_wait.reset();
        adopt();
    }
    Worker(const Worker&) = delete;

    ~Worker() {
        release_spare_slots();
        shared_.busy_workers -= idle_rounds_ == 0 ? 1 : 0;
        const std::scoped_lock lock(shared_.mutex);
        std::ranges::move(slots_, std::back_inserter(shared_.set_aside));
        --shared_.workers;
    }

    void run() {
        while (!shared_.failed && (resident_ != 0 || admit())) {
            if (shared_.dispatch.launch.shake && resident_ < shaken_company) {
                admit_several(shaken_company - resident_);
            }
            const Turn best = run_round();
            rounds_ = best == Turn::finished ? 0 : rounds_ + 1;
            bool admitted = false;
            if (best >= Turn::waiting || rounds_ % rounds_before_company == rounds_before_company - 1) {
                admitted = admit_several(best >= Turn::waiting ? 1 + resident_ / 2 : 1);
            }
            if (best < Turn::waiting || admitted || (best == Turn::waiting && polled_words_changed())) {
                be_busy();
            } else if (gives_up(best)) {
                return;
            }
        }
    }

private:
    /// Gives each resident workgroup a turn, and returns the most hopeful ending.
    Turn run_round() {
        Turn best = Turn::stuck;
        for (std::size_t at = resident_; at-- > 0;) {
            const Turn turn = slots_[at]->take_turn();
            best = std::min(best, turn);
            if (turn == Turn::finished) {
                std::swap(slots_[at], slots_[--resident_]);
            }
        }
        return best;
    }

    /// Counts the time since the last batch, unless it went to observers.
    void count_time() {
        const auto now = std::chrono::steady_clock::now();
        if (const auto since = now - std::exchange(counted_until_, now);
            !slots_.empty() && !slots_[0]->group().waves[0].observed) {
            shared_.start.hot_kernel().add_time(since);
        }
    }

    bool take_batch() {
        count_time();
        const bool needs_slot = resident_ == slots_.size();
        if (shared_.next_workgroup >= shared_.count || (needs_slot && shared_.slots >= shared_.resident_limit)) {
            return false;
        }
        next_ = std::min(shared_.next_workgroup.fetch_add(shared_.batch), shared_.count);
        batch_end_ = std::min(next_ + shared_.batch, shared_.count);
        return next_ != batch_end_;
    }

    bool admit() {
        if (next_ == batch_end_ && !take_batch()) {
            return false;
        }
        if (resident_ == slots_.size()) {
            slots_.push_back(std::make_unique<Slot>(shared_.dispatch, shared_.start));
            ++shared_.slots;
        }
        slots_[resident_++]->begin(shared_.order ? (*shared_.order)[next_] : next_, shared_.observers);
        ++next_;
        return true;
    }

    bool admit_several(std::size_t count) {
        const std::size_t before = resident_;
        while (resident_ < before + count && admit()) {
        }
        return resident_ != before;
    }

    void release_spare_slots() {
        shared_.slots -= slots_.size() - resident_;
        slots_.resize(resident_);
    }

    /// Takes the workgroups that are set aside. The caller holds the mutex, and this worker has no spare slots.
    bool adopt() {
        const bool any = !shared_.set_aside.empty();
        std::ranges::move(shared_.set_aside, std::back_inserter(slots_));
        shared_.set_aside.clear();
        resident_ = slots_.size();
        return any;
    }

    bool polled_words_changed() {
        std::uint64_t hash = 0;
        for (const auto& slot : std::span(slots_).first(resident_)) {
            for (const Wave& wave : slot->group().waves) {
                const std::uint64_t address = wave.last_poll.address & ~std::uint64_t{3};
                const bool readable = address != 0 && shared_.dispatch.find_live(address) != nullptr;
                hash = hash * 31 + address + (readable ? *reinterpret_cast<const volatile std::uint32_t*>(address) : 0);
            }
        }
        return std::exchange(polled_words_, hash) != hash;
    }

    void be_busy() {
        if (idle_rounds_ != 0) {
            idle_rounds_ = 0;
            ++shared_.busy_workers;
            ++shared_.recoveries;
        }
    }

    /// After a round in which nothing moved on: whether this thread should leave its workgroups aside.
    bool gives_up(Turn best) {
        const auto now = std::chrono::steady_clock::now();
        if (idle_rounds_++ == 0) {
            release_spare_slots();
            --shared_.busy_workers;
            all_idle_since_ = now;
        }
        if (const std::uint64_t recoveries = shared_.recoveries;
            std::exchange(recoveries_, recoveries) != recoveries || shared_.busy_workers != 0) {
            all_idle_since_ = now;
        }
        std::unique_lock lock(shared_.mutex);
        if (shared_.workers > 1) {
            lock.unlock();
            idle_rounds_ = 1;
            if (best == Turn::stuck) {
                std::this_thread::sleep_for(stuck_pause);
            }
            return now - all_idle_since_ > handover_patience;
        }
        if (adopt()) {
            idle_rounds_ = 1;
        } else if (idle_rounds_ > (best == Turn::stuck ? stuck_rounds : waiting_rounds)) {
            shared_.all_wait = best == Turn::stuck ? Progress::stuck : Progress::waiting;
            return true;
        }
        return false;
    }

    Scheduler::Shared& shared_;
    Slots slots_; ///< the first `resident_` hold workgroups
    std::size_t resident_ = 0;
    std::uint64_t next_ = 0;
    std::uint64_t batch_end_ = 0;
    unsigned rounds_ = 0;      ///< since a workgroup finished
    unsigned idle_rounds_ = 0; ///< 0 while it counts as busy
    std::uint64_t polled_words_ = 0;
    std::uint64_t recoveries_ = 0;
    std::chrono::steady_clock::time_point all_idle_since_;
    std::chrono::steady_clock::time_point counted_until_ = std::chrono::steady_clock::now();
};

} // namespace

Scheduler::Scheduler(const Dispatch& dispatch, Observers observers, unsigned threads)
    : shared_(new Shared{.dispatch = dispatch, .observers = std::move(observers), .threads = threads}) {}

Scheduler::~Scheduler() = default;

Progress Scheduler::advance(ThreadPool& pool) {
    Shared& shared = *shared_;
    shared.all_wait.reset();
    while (shared.next_workgroup < shared.count || !shared.set_aside.empty()) {
        // What was set aside stays with one thread, which alone can tell that all of it waits.
        const std::uint64_t helpers =
            shared.set_aside.empty() ? std::min<std::uint64_t>(shared.threads, shared.count) - 1 : 0;
        pool.run(helpers, [&] {
            try {
                const DefaultFloatEnvironment environment;
                Worker(shared).run();
            } catch (...) {
                if (!shared.failed.exchange(true)) {
                    shared.failure = std::current_exception();
                }
            }
        });
        if (shared.failure) {
            std::rethrow_exception(shared.failure);
        }
        if (shared.all_wait && !shared.set_aside.empty()) {
            return *shared.all_wait;
        }
    }
    return Progress::finished;
}

void Scheduler::replace_observers(Observers observers) {
    std::swap(shared_->observers, observers);
    for (const auto& slot : shared_->set_aside) {
        slot->watch(shared_->observers);
    }
}

Stop Scheduler::deadlock() const {
    const std::uint64_t unstarted = shared_->count - std::min<std::uint64_t>(shared_->next_workgroup, shared_->count);
    std::string cause = "every wave that has not ended is at a barrier or in a loop that nothing can end";
    if (unstarted != 0) {
        cause += ", and the GPU has no room to start " + count_of(unstarted, "more workgroup");
    }
    Stop stop(FaultKind::deadlock, cause);
    stop.site = shared_->set_aside.front()->site();
    return stop;
}

} // namespace ckit::sim
