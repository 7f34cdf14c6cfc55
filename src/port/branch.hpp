#pragma once

#include "port/apply.hpp"
#include "port/trees.hpp"

namespace ckit::port {

/// Verifies the commits that `git am` made up to `head` against the source's changes, and writes the plan's branch from
/// them with the source's authors, dates and messages.
Applied write_branch(const host::Git& source, const host::Git& monorepo, const Plan& plan,
                     const std::vector<std::vector<Change>>& changes, const std::string& head);

} // namespace ckit::port
