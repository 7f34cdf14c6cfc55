// From instructions to source lines.
#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

/// The line of an inlined call chain that its author would look at. Empty without line tables.
Location own_location(const std::vector<report::Frame>& frames);

/// Sums the kernel's instructions into its lines, in the order of the source. Returns the sum of those to which the
/// compiler gave no line, and notes it where they make much of the accesses.
Counters sum_lines(Kernel& kernel);

/// Gives each line its text, where its file is on this machine.
void read_line_texts(Profile& profile);

} // namespace ckit::profile
