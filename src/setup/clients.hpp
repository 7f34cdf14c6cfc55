// Tells MCP clients about ckit. Each change can be repeated and undone, and leaves the rest of a file as it is.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace ckit::setup {

enum class Scope { user, project };
enum class Direction { install, undo };

/// A client's configuration file, and the key under which it lists servers.
struct ClientFile {
    Path path;
    std::string key = "mcpServers";
};

Strings client_names();
ClientFile client_file(const std::string& client, Scope scope, const Path& project);

/// The JSON that makes a client start this ckit.
std::string server_configuration(const std::string& key);

/// Both return what they did, in words.
std::string merge_server(const ClientFile& file, Direction direction);

/// Claude Code loads a plugin that is linked into a skills folder, so the plugin follows the program's upgrades.
std::string link_plugin(Scope scope, const Path& project, Direction direction);

} // namespace ckit::setup
