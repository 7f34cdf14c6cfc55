#pragma once

#include "support/files.hpp"

namespace ckit::workspace {

enum class Layout { standalone, monorepo, aiter, cmake };

/// The project around a folder.
struct Checkout {
    Layout layout = Layout::cmake;
    Path root;              ///< the tree that is synced to a host: CK, the monorepo, aiter or the CMake project
    Path source;            ///< the folder with the top CMakeLists.txt that ckit configures
    std::optional<Path> ck; ///< CK's own root, where there is one
};

/// Looks from `directory` upwards.
std::optional<Checkout> find_checkout(const Path& directory);

/// The same, but throws a usage Error that says what was looked for.
Checkout require_checkout(const Path& directory);

std::string_view to_string(Layout layout);

} // namespace ckit::workspace
