#include "sim/check/workgroup_checker.hpp"

#include "sim/check/barriers.hpp"
#include "sim/check/bounds.hpp"
#include "sim/check/lds_races.hpp"
#include "sim/check/lost_updates.hpp"
#include "sim/check/values.hpp"
#include "sim/check/zeroed_loads.hpp"

#include <algorithm>

namespace ckit::sim::check {
namespace {

class WorkgroupChecker final : public WorkgroupObserver {
public:
    WorkgroupChecker(const DispatchState& state, const Workgroup& group)
        : state_(state), arguments_(group.dispatch->own), reporter_(state.findings, group), waits_(group.waves.size()),
          steps_(group.waves.size()), barriers_(reporter_, group), lds_races_(reporter_, group, waits_, barriers_),
          global_races_(reporter_, group, *state.grid, waits_), lost_updates_(reporter_),
          values_(reporter_, group, state.origins), hazards_(reporter_, group, state.paths, state.infos) {}

    void before(const Wave& wave, const Instruction& instruction) override {
        const bool is_copy = (wave.mode.indexes_registers() || instruction.traits.work == Work::indexed_move) &&
                             instruction.category == Category::valu;
        info_ = is_copy ? &indexed_.emplace(instruction) : &state_.infos.of(instruction);
        steps_[wave.number] += instruction.integer_registers == 0 ? 1 : 0; // the others are not always seen
        waits_[wave.number].before(reporter_, wave, *info_);
        values_.before(wave, *info_);
        if (instruction.category == Category::barrier) {
            barriers_.arrive(wave, *info_);
        } else if (info_->writes_back || info_->invalidates || info_->joins_grid) {
            global_races_.fence(wave, *info_);
        }
    }

    void access(const Wave& wave, const Instruction& instruction, const Access& access) override {
        const InstructionInfo& info = *info_;
        if (instruction.category == Category::smem && access.kind == AccessKind::load && access.invalid == 0 &&
            arguments_.holds((*access.addresses)[0])) {
            values_.check_address(wave, info, access);
            return;
        }
        if (access.invalid != 0) {
            report_invalid(reporter_, wave, info, access);
        }
        if (access.suppressed != 0 && access.kind == AccessKind::load) {
            note_zeroed_load(reporter_, wave, info, access);
        }
        waits_[wave.number].access(info, access);
        barriers_.access(wave, info, access);
        values_.check_address(wave, info, access);
        lost_updates_.access(wave, info, access);
        switch (access.space) {
        case Space::global:
            find_runs(*state_.shadows, access, last_shadows_[instruction.index % last_shadows_.size()], runs_);
            global_races_.access(wave, info, access, runs_);
            values_.global(wave, info, access, runs_);
            if ((info.synchronises() || info.polls) && !instruction.has(to_lds)) {
                hand_off_lds(wave, access);
            }
            break;
        case Space::lds:
            values_.lds(wave, info, access);
            lds_races_.access(wave, info, access, steps_[wave.number]);
            if (info.is_atomic() || info.polls) {
                hand_off_lds(wave, access);
                if (instruction.result.present()) {
                    global_races_.read_lds_flag(wave);
                }
            }
            break;
        case Space::scratch:
            values_.scratch(wave, info, access);
            break;
        }
    }

    RegisterMask after(const Wave& wave, const Instruction& instruction) override {
        lds_races_.after();
        global_races_.after(wave, *info_);
        values_.after(wave, *info_);
        if (instruction.category == Category::branch || instruction.has(ends_block)) {
            hazards_.end_block(wave, instruction);
        }
        return waits_[wave.number].mask() | values_.mask(wave);
    }

    void barrier(const Workgroup& group) override {
        barriers_.release(group);
        lds_races_.barrier();
        global_races_.barrier();
        std::ranges::fill(steps_, 0);
    }

    void end(const Workgroup& /*group*/) override { reporter_.finish(); }

private:
    /// A flag in any memory may hand LDS from one wave to another.
    void hand_off_lds(const Wave& wave, const Access& access) {
        if (info_->instruction.result.present()) {
            lds_races_.acquire(wave);
        }
        if (access.kind != AccessKind::load) {
            lds_races_.release(wave);
        }
    }

    const DispatchState& state_;
    const Allocation& arguments_; ///< written before the kernel starts, and never by it
    Reporter reporter_;
    std::vector<Waits> waits_;
    std::vector<std::uint64_t> steps_;
    Barriers barriers_;
    LdsRaces lds_races_;
    GlobalRaces global_races_;
    LostUpdates lost_updates_;
    Values values_;
    Hazards hazards_;
    std::array<Shadow*, 16> last_shadows_{}; ///< by instruction

    // Of the instruction that is executing.
    const InstructionInfo* info_ = nullptr;
    std::optional<InstructionInfo> indexed_;
    std::vector<Run> runs_;
};

} // namespace

std::unique_ptr<WorkgroupObserver> make_workgroup_checker(const DispatchState& state, const Workgroup& group) {
    return std::make_unique<WorkgroupChecker>(state, group);
}

} // namespace ckit::sim::check
