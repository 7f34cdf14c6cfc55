#pragma once

#include "host/host.hpp"

namespace ckit::host {

/// $USER, or the account's name, or "user".
std::string user_name();

/// The checked-out branch, "detached", or empty outside a repository.
std::string branch_name(Host& local, const Path& root);

/// ck_USER_BRANCH. In each part '/' becomes '_' and what an engine would refuse is dropped; an empty branch is
/// "unknown".
std::string container_name(const std::string& user, const std::string& branch);

} // namespace ckit::host
