// The loop that runs one wave.
#pragma once

#include "sim/wave.hpp"

namespace ckit::sim {

/// Runs the wave until it yields, reaches a barrier or ends. A Stop leaves with its site filled in.
void execute(Wave& wave);

} // namespace ckit::sim
