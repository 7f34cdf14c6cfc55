// The ways to look at a subject, in the user's tree or a pinned one.
#pragma once

#include "profile/collect.hpp"
#include "report/finding.hpp"
#include "workflow/pin.hpp"

namespace ckit::workflow {

struct Checked {
    workspace::RunResult run;
    std::vector<report::Finding> findings;
};

/// Runs on the simulator, with the checkers on.
Checked check(const Session& session, const Subject& subject);

/// The milliseconds that the program printed: those of its "Best Perf" line, or else the last.
std::optional<double> printed_milliseconds(const workspace::RunResult& run);

/// By name: the counters summed over the kernels, and the most that any of them has of each resource.
std::map<std::string, double> figures_of(const profile::Profile& profile);

/// Throws Error unless the run passed. `what` names it.
void require_pass(const workspace::RunResult& run, const std::string& what);

} // namespace ckit::workflow
