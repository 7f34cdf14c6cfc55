#pragma once

#include "support/files.hpp"

#include <map>

namespace ckit::host {

/// Local folders by their paths on a host.
using PathMap = std::map<std::string, std::string>;

/// Rewrites each path in `text` that starts with a folder of the map. "/workspace2" and "/home/workspace" are not
/// paths in "/workspace"; "-I/workspace" and a coloured "/workspace" are.
std::string map_paths(std::string_view text, const PathMap& map);

/// What follows `folder` in `path`, or nothing where the path is elsewhere.
std::optional<Path> path_below(const Path& path, const Path& folder);

/// `folder / rest`, with no slash left at the end.
Path joined(const Path& folder, const Path& rest);

} // namespace ckit::host
