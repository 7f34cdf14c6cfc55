#pragma once

#include "support/text.hpp"

namespace ckit::explore {

/// The sizes in "128x128x32" or "3,5". Throws a usage Error that names `what` unless there are `count` of them (any
/// number where it is 0), each from `least` to 2^30.
std::vector<unsigned> parse_sizes(std::string_view text, std::string_view what, std::size_t count, unsigned least = 1);

} // namespace ckit::explore
