#include "sim/counters/observer.hpp"

#include "codeobj/describe.hpp"
#include "report/frames.hpp"
#include "sim/counters/classes.hpp"
#include "sim/counters/tally.hpp"

#include <deque>
#include <mutex>
#include <set>

namespace ckit::sim {
namespace {

/// Lends each workgroup a tally that no other thread has.
class TallyPool {
public:
    using Loan = std::unique_ptr<Tally, std::function<void(Tally*)>>;

    Loan borrow() {
        const std::lock_guard lock(mutex_);
        if (free_.empty()) {
            free_.push_back(&tallies_.emplace_back());
        }
        Loan loan(free_.back(), [this](Tally* tally) {
            const std::lock_guard lock_again(mutex_);
            free_.push_back(tally);
        });
        free_.pop_back();
        return loan;
    }

    /// The sum of all tallies, which start again from nothing.
    Totals take() {
        const std::lock_guard lock(mutex_);
        Totals totals;
        for (Tally& tally : tallies_) {
            tally.move_into(totals);
        }
        return totals;
    }

private:
    std::mutex mutex_;
    std::deque<Tally> tallies_;
    std::vector<Tally*> free_;
};

class WorkgroupCounter : public WorkgroupObserver {
public:
    explicit WorkgroupCounter(TallyPool::Loan tally) : tally_(std::move(tally)) {}

    void before(const Wave& wave, const Instruction& instruction) override { tally_->count(wave, instruction); }

    void access(const Wave& wave, const Instruction& instruction, const Access& access) override {
        tally_->count(wave.arch, instruction, access);
    }

private:
    TallyPool::Loan tally_;
};

using CallChain = std::vector<std::pair<std::string, int>>;

/// What earlier records have said of a kernel.
struct History {
    std::uint64_t number = 0;
    std::set<std::uint64_t> described;
    std::set<CallChain> barriers; ///< that were inlined from a library
    std::optional<report::DispatchCounts> counts;
};

/// Vector work that the compiler merged from several lines has none, and may seem to have that of the barrier before
/// it.
CallChain call_chain_of(const Instruction& instruction, const std::vector<report::Frame>& frames, History& history) {
    CallChain chain;
    for (const report::Frame& frame : frames) {
        chain.emplace_back(frame.file, frame.line);
    }
    if (instruction.category == Category::barrier || instruction.traits.work == Work::barrier_signal) {
        if (const report::Frame* own = report::own_frame(frames); own != nullptr && own->file != frames.front().file) {
            history.barriers.insert(chain);
        }
    }
    return instruction.category >= Category::valu && history.barriers.contains(chain) ? CallChain() : chain;
}

void describe_new_sites(const Dispatch& dispatch, const Totals& totals, History& history,
                        report::CountersRecord& record) {
    const codeobj::CodeObject* object = dispatch.launch.program->object();
    std::map<std::pair<std::string, int>, unsigned> frame_numbers;
    for (const auto& [address, site] : totals.sites) {
        if (!history.described.insert(address).second) {
            continue;
        }
        report::CountedSite described{address, site.instruction.description->text, {}, classify(site.instruction)};
        const auto frames = object ? object->frames_at(address) : std::vector<report::Frame>();
        for (const auto& [file, line] : call_chain_of(site.instruction, frames, history)) {
            const auto [entry, is_new] = frame_numbers.try_emplace({file, line}, record.frames.size());
            if (is_new) {
                record.frames.push_back({.file = file, .line = line}); // CK's function names run to kilobytes
            }
            described.frames.push_back(entry->second);
        }
        record.sites.push_back(std::move(described));
    }
}

report::DispatchCounts counts_of(const Totals& totals) {
    report::DispatchCounts counts{.waves = totals.waves};
    for (const auto& [address, site] : totals.sites) {
        const bool is_valu = site.instruction.category == Category::valu && !site.instruction.traits.is_second_of_pair;
        counts.executions.push_back({address, site.executions, is_valu ? site.active_lanes : 0});
        if (site.memory) {
            counts.accesses.push_back({address, access_counters(site.instruction, *site.memory),
                                       site.memory->lds ? site.memory->lds->patterns() : LdsPatterns()});
        }
    }
    // Addresses are for the layout search, which a kernel without conflicts does not need.
    const auto has_conflicts = [](const report::CountedAccesses& each) {
        return report::value_of(each.counters, "SQ_LDS_BANK_CONFLICT") > 0;
    };
    if (std::ranges::none_of(counts.accesses, has_conflicts)) {
        for (report::CountedAccesses& accesses : counts.accesses) {
            accesses.lds_patterns.clear();
        }
    }
    return counts;
}

class DeviceCounter : public Observer {
public:
    explicit DeviceCounter(std::function<void(const Json&)> write) : write_(std::move(write)) {}

    std::unique_ptr<WorkgroupObserver> begin_workgroup(const Workgroup& group) override {
        TallyPool::Loan tally = pool_.borrow();
        tally->count_waves(group.waves.size());
        return std::make_unique<WorkgroupCounter>(std::move(tally));
    }

    /// Other code may be loaded where this was.
    void released(const Allocation& allocation) override {
        const std::lock_guard lock(mutex_);
        histories_.erase(allocation.address);
    }

    void end_dispatch(const Dispatch& dispatch) override {
        const std::lock_guard lock(mutex_);
        const Launch& launch = dispatch.launch;
        const auto [entry, is_new] = histories_[launch.program->base()].try_emplace(launch.kernel->symbol);
        History& history = entry->second;
        report::CountersRecord record{.workgroup_size = launch.workgroup_size[0] * launch.workgroup_size[1] *
                                                        launch.workgroup_size[2],
                                      .lds_bytes = dispatch.lds_bytes};
        if (is_new) {
            history.number = kernels_seen_++;
            const codeobj::CodeObject* object = launch.program->object();
            record.kernel = object ? codeobj::describe(*object, *launch.kernel) : report::Kernel{launch.kernel->symbol};
        }
        record.kernel_number = history.number;

        const Totals totals = pool_.take();
        describe_new_sites(dispatch, totals, history, record);
        if (report::DispatchCounts counts = counts_of(totals); counts != history.counts) {
            record.counts = history.counts = std::move(counts);
        }
        write_(record);
    }

private:
    std::function<void(const Json&)> write_;
    TallyPool pool_;
    std::mutex mutex_;
    std::uint64_t kernels_seen_ = 0;
    std::map<std::uint64_t, std::map<std::string, History>> histories_; ///< by the code's base address and the symbol
};

} // namespace

std::shared_ptr<Observer> make_counters(std::function<void(const Json&)> write) {
    return std::make_shared<DeviceCounter>(std::move(write));
}

} // namespace ckit::sim
