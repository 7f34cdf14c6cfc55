#pragma once

#include <sys/types.h>

namespace ckit {

/// Ends a process and all its descendants, those in other process groups too (ninja puts each compiler in its own).
/// They get SIGTERM and a moment to clean up, then SIGKILL.
void end_process_tree(pid_t root);

} // namespace ckit
