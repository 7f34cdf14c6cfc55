#pragma once

#include "host/container/container_host.hpp"

namespace ckit::host {

/// The session's machine, without its container or its batch system.
std::shared_ptr<ShellHost> open_machine(const SessionSettings& session, std::stop_token stop);

/// The built-in session "docker": the container of ck-docker, by CK_CONTAINER_NAME, CK_DOCKER_IMAGE and the config.
SessionSettings docker_session(const Path& directory);

/// The session's container, for the project around `directory`.
std::shared_ptr<ContainerHost> open_container(SessionSettings session, const Path& directory, std::stop_token stop);

} // namespace ckit::host
