// Carries out a plan in a worktree of ckit's own, on no branch.
//
// `git am` gets each patch under a made-up header whose subject is the source's commit, so that nothing in a real
// message can be misread, and so that HEAD alone tells how far a killed port had come. The branch is written last,
// from those trees with the source's own authors, dates and messages.
#pragma once

#include "port/plan.hpp"

namespace ckit::port {

enum class Step { start, resume, abort };

struct Applied {
    std::string state; ///< "done", "conflict" or "aborted"
    std::optional<std::string> branch;
    std::optional<std::string> head;
    std::size_t ported = 0;
    bool identical = false; ///< CK's folder on the branch is the very tree of the source's last commit
    std::optional<std::string> worktree;
    std::optional<std::string> commit; ///< that conflicts
    Strings conflicts;
};
CKIT_DECLARE_JSON(Applied);

/// Throws Error if either side has moved since the plan was made, or if the result is not what the source has.
Applied apply(host::Host& source_host, host::Host& local, const Plan& plan, Step step);

/// The plans of the ports that were started and not finished.
std::vector<Path> unfinished_plans();

std::string to_text(const Applied& applied);

} // namespace ckit::port
