#pragma once

#include "support/text.hpp"

namespace ckit::cli {

/// Runs a command line, the program's own name first, and returns the exit status.
int run(Strings words);

} // namespace ckit::cli
