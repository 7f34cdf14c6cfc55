// Where the user's current folder is on a host.
#pragma once

#include "host/shell_host.hpp"
#include "ops/operation.hpp"

namespace ckit::ops {

/// The local tree that a sync sends: the checkout, or the repository around the session's folder.
Path tree_to_sync(const Session& session);

/// The copy of the session's folder on the host, which a sync makes.
Path folder_on_host(const Session& session, host::ShellHost& host);

/// A path that the user typed for the host: absolute, from "~/", or from that folder.
Path path_on_host(const Session& session, host::ShellHost& host, const std::string& typed);

} // namespace ckit::ops
