// Where ckit's own things are on this machine.
#pragma once

#include "support/files.hpp"

namespace ckit {

std::string_view version();

/// The variable's value, or nothing where it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

Path own_executable();

/// lib/ckit of the installation or build tree: the stand-in HIP library and the code object helper.
Path library_directory();

/// share/ckit of the installation or build tree: knowledge/, plugin/ and tutorials/.
Path data_directory();

/// ckit's folders under the XDG base directories. They may not exist yet.
Path cache_directory();  ///< what can be made again: toolchains, compiled files, logs
Path config_directory(); ///< what the user set: config, hosts, cases
Path state_directory();  ///< what ckit recorded for the user: jobs, profiles, plans

/// The program's path by PATH, or nothing.
std::optional<Path> find_on_path(std::string_view name);

} // namespace ckit
