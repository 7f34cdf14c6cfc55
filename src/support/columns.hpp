#pragma once

#include "support/text.hpp"

namespace ckit {

/// The rows as lines, with each column as wide as its widest cell. `alignment` has 'l' or 'r' for each column; those
/// that it leaves out are 'l'.
std::string aligned(const std::vector<Strings>& rows, std::string_view alignment = "", std::string_view margin = "");

} // namespace ckit
