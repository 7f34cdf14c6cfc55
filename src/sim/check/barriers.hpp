// Finds barriers that only a part of a workgroup reaches. The hardware counts waves, whichever barrier they are at and
// whichever lanes are active, and stops counting a wave that has ended. So threads may leave early, and waves may meet
// at different raw barriers, as producer and consumer do. What is wrong is a thread that skips a barrier and goes on
// working, a wave that fills LDS for the others and leaves without their barrier, or waves at different __syncthreads.
#pragma once

#include "sim/check/findings.hpp"
#include "sim/observer.hpp"

namespace ckit::sim::check {

class Barriers {
public:
    Barriers(Reporter& reporter, const Workgroup& group);

    void arrive(const Wave& wave, const InstructionInfo& barrier);
    void access(const Wave& wave, const InstructionInfo& info, const Access& access);
    void release(const Workgroup& group);

    /// Whether the wave ended on its way to a barrier, after work that the others did too.
    bool left_early(unsigned wave) const { return waves_[wave].last_work != nullptr; }

    /// When another wave reads what that one left in LDS.
    void report_departure(unsigned wave);

private:
    struct WaveState {
        LaneMask threads = 0;
        LaneMask absent = 0;                        ///< were not active at `skipped`
        const InstructionInfo* skipped = nullptr;   ///< a barrier
        const InstructionInfo* barrier = nullptr;   ///< the last that it came to
        const InstructionInfo* work = nullptr;      ///< its last use of LDS or store since it passed one
        const InstructionInfo* last_work = nullptr; ///< before it left early
    };

    void report_skip(const InstructionInfo& barrier, const InstructionInfo& work, const std::string& who);

    Reporter& reporter_;
    std::vector<WaveState> waves_;
};

} // namespace ckit::sim::check
