// An outcome as the result of a tool call, small enough for a model's context.
#pragma once

#include "ops/operation.hpp"

namespace ckit::mcp {

inline constexpr std::size_t result_limit = 20000;

/// The members of the result object, as JSON text without the braces. They are text because their order matters:
/// short values come first. What had to be cut is saved whole, and `full_result` names the file for read_log.
std::string result_members(const ops::Outcome& outcome);

} // namespace ckit::mcp
