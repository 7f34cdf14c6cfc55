// Which of rocprofv3's counters an instruction adds to.
#pragma once

#include "report/counters.hpp"
#include "sim/counters/tally.hpp"

namespace ckit::sim {

/// What each execution by a wave adds, whatever its lanes do.
report::Counters classify(const Instruction& instruction);

/// What its accesses added. Requests to the L2 cache are counted as if the L1 cache never hit.
report::Counters access_counters(const Instruction& instruction, const MemoryTally& memory);

} // namespace ckit::sim
