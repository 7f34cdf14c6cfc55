#include "support/paths.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <cstdlib>
#include <unistd.h>

namespace ckit {
namespace {

Path user_directory(const char* variable, std::string_view under_home) {
    if (const auto base = environment_variable(variable)) {
        return Path(*base) / "ckit";
    }
    if (const auto home = environment_variable("HOME")) {
        return Path(*home) / under_home / "ckit";
    }
    throw Error(Status::environment, "HOME is not set, so ckit has no place for its files",
                std::string("set HOME or ") + variable);
}

Path installation() {
    return own_executable().parent_path().parent_path();
}

} // namespace

std::string_view version() {
    return CKIT_VERSION;
}

std::optional<std::string> environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? std::optional<std::string>(value) : std::nullopt;
}

Path own_executable() {
    return fs::read_symlink("/proc/self/exe");
}

Path library_directory() {
    return installation() / "lib/ckit";
}

Path data_directory() {
    return installation() / "share/ckit";
}

Path cache_directory() {
    return user_directory("XDG_CACHE_HOME", ".cache");
}

Path config_directory() {
    return user_directory("XDG_CONFIG_HOME", ".config");
}

Path state_directory() {
    return user_directory("XDG_STATE_HOME", ".local/state");
}

std::optional<Path> find_on_path(std::string_view name) {
    for (const auto& folder : split(environment_variable("PATH").value_or("/usr/bin:/bin"), ":")) {
        Path candidate = Path(folder) / name;
        if (access(candidate.c_str(), X_OK) == 0 && !fs::is_directory(candidate)) {
            return candidate;
        }
    }
    return std::nullopt;
}

} // namespace ckit
