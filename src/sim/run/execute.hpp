// The loop that runs one wave.
#pragma once

#include "sim/wave.hpp"

namespace ckit::sim {

/// The loop prefetches the detail of the instruction this far ahead, so as many must follow the last of an array.
inline constexpr unsigned lookahead = 3;

/// Runs the wave until it yields, reaches a barrier or ends. A Stop leaves with its site filled in.
void execute(Wave& wave);

} // namespace ckit::sim
