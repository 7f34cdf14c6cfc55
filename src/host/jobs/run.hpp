// Commands that a host runs as jobs while its caller waits.
#pragma once

#include "host/jobs.hpp"
#include "host/shell_host.hpp"

namespace ckit::host {

/// Starts the commands as one Slurm job array, and returns the ids of its tasks.
Strings start_array(ShellHost& host, std::span<const Command> commands);

/// Cancels them all with one call, and returns the last.
Job cancel_jobs(ShellHost& host, const Strings& ids);

/// Throws Error where somebody cancelled the job, or it was lost.
Completion run_as_job(ShellHost& host, const Command& command);

std::vector<TaskResult> run_as_jobs(ShellHost& host, const std::vector<Command>& commands);

} // namespace ckit::host
