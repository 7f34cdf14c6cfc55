#pragma once

#include "host/shell_host.hpp"

namespace ckit::host {

/// The session's SSH host, through the user's own ssh and its config. One connection is shared by all calls, and by
/// later ckit commands. Host keys are checked as that config says, and only a user at a terminal is ever prompted.
std::shared_ptr<ShellHost> ssh_host(SessionSettings settings, std::stop_token stop);

} // namespace ckit::host
