// Brings what a profile needs from the session's host to this machine. A local host's files are used where they are.
#pragma once

#include "report/kernel.hpp"
#include "workspace/session.hpp"

namespace ckit::profile {

/// A folder of this machine with the CSV files of the host's `folder`: that folder itself, or `scratch` with copies.
Path local_tables(host::Host& host, const Path& folder, const Path& scratch);

/// The kernels in a program on the session's host. Throws Error for a remote one of more than 1 GB.
std::vector<report::Kernel> read_program_kernels(const workspace::Session& session, const Path& program);

} // namespace ckit::profile
