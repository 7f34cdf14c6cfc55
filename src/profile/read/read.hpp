#pragma once

#include "profile/profile.hpp"
#include "support/files.hpp"

namespace ckit::profile {

/// Reads what rocprofv3 or rocprof-compute wrote: one file, or all that a folder holds at any depth. The result has
/// no diagnosis yet.
///
/// Files that start alike, such as 7_kernel_trace.csv and 7_results.json, tell of one process, and count once.
/// Processes that have the same counters add up. Those with other counters are further passes over the same work.
Profile read_output(const Path& path, const std::stop_token& stop = {});

} // namespace ckit::profile
