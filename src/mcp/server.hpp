// The Model Context Protocol over stdio: the revisions that begin with `initialize`, and the stateless one, whose
// requests each name their revision. Tool calls run side by side, each on a thread.
#pragma once

#include "ops/operation.hpp"

namespace ckit::mcp {

/// Serves until the input ends or a stop is requested, then ends the calls that are still running.
/// `name` chooses a subset of the tools; an empty one serves all.
void serve(const ops::Table& table, const std::string& name, const std::stop_token& stop);

} // namespace ckit::mcp
