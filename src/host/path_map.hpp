#pragma once

#include <map>
#include <string>
#include <string_view>

namespace ckit::host {

/// Local folders by their paths on a host.
using PathMap = std::map<std::string, std::string>;

/// Rewrites each path in `text` that starts with a folder of the map. "/workspace2" and "/home/workspace" are not
/// paths in "/workspace"; "-I/workspace" and a coloured "/workspace" are.
std::string map_paths(std::string_view text, const PathMap& map);

} // namespace ckit::host
