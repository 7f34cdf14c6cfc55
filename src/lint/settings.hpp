// .ckit-lint.toml at the root, which is optional. docs/lint.md describes it.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

#include <map>

namespace ckit::lint {

struct Settings {
    std::map<std::string, std::string> aliases; ///< a short name for a Python module
    std::vector<Path> roots;                    ///< more trees that names may be of
    Strings allow;                              ///< patterns of tokens that are never findings
    Strings exclude;                            ///< patterns of files that are not read
};

Settings load_settings(const Path& root);

/// Whether a shell pattern of the list matches the text.
bool matches_any(const Strings& patterns, const std::string& text);

} // namespace ckit::lint
