// Plays traces on one CU. Each wave issues in order and at its own pace, and waits where a unit that it shares is busy,
// at s_waitcnt and at barriers. The wave that is furthest behind always goes next.
#pragma once

#include "gpu/timing.hpp"
#include "sim/timing/trace.hpp"

#include <span>

namespace ckit::sim::timing {

/// In the order of report::stall_causes.
enum class Cause : std::uint8_t {
    memory_wait,
    lds_wait,
    scalar_wait,
    barrier,
    matrix_busy,
    vector_busy,
    lds_busy,
    memory_busy,
    nop,
};

/// What a replay leaves out, to show what that costs.
enum class Without { nothing, lds_conflicts, lds_work, scattered_lanes, scratch, vector_work, barriers };

struct Round {
    std::span<const WorkgroupTrace* const> workgroups; ///< in the order in which they start
    unsigned resident = 1;
    double active_cus = 1;
    unsigned wave_size = 64;
    Without without = Without::nothing;
};

/// Is told what the waves do. A slot is a place for a wave.
class ReplayLog {
public:
    virtual ~ReplayLog() = default;
    virtual void stalled(unsigned slot, const Step& step, Cause cause, double from, double to) = 0;
    virtual void lived(unsigned slot, double from, double to) = 0;
};

/// Busy cycles. Those of `matrix` and `vector` are the mean of the CU's SIMDs.
struct Busy {
    double matrix = 0;
    double vector = 0;
    double lds = 0;
    double l1 = 0;
    double l2 = 0;
    double fabric = 0;
    double memory = 0;
};

struct Replayed {
    double cycles = 0;     ///< until the last wave ends
    double write_back = 0; ///< from then until its stores have left the L2 cache
    Busy busy;
};

Replayed replay(const Round& round, const gpu::TimingParameters& machine, ReplayLog* log = nullptr);

} // namespace ckit::sim::timing
