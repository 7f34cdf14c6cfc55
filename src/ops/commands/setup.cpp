#include "ops/define.hpp"
#include "setup/clients.hpp"

namespace ckit::ops {
namespace {

struct Arguments {
    bool project = false;
    Strings client;
    std::optional<std::string> file;
    bool print = false;
    bool undo = false;
};

struct Changes {
    Strings done;
    std::optional<std::string> configuration;
};
CKIT_DEFINE_TO_JSON(Changes, done, configuration)

Changes set_up(const Session& session, const Arguments& arguments) {
    const auto scope = arguments.project ? setup::Scope::project : setup::Scope::user;
    const auto direction = arguments.undo ? setup::Direction::undo : setup::Direction::install;
    std::vector<setup::ClientFile> files;
    for (const auto& client : arguments.client) {
        files.push_back(setup::client_file(client, scope, session.directory));
    }
    if (arguments.file) {
        files.push_back({session.path(*arguments.file)});
    }
    if (arguments.print) {
        return {.configuration = setup::server_configuration(files.empty() ? setup::ClientFile().key : files[0].key)};
    }
    if (files.empty()) {
        return {{setup::link_plugin(scope, session.directory, direction)}};
    }
    Changes changes;
    for (const auto& file : files) {
        changes.done.push_back(setup::merge_server(file, direction));
    }
    return changes;
}

std::string render(const Changes& changes) {
    return changes.configuration.value_or(join(changes.done, "\n"));
}

} // namespace

void add_setup(Table& table) {
    table.push_back(Define<Arguments>("setup", "Install the Claude Code plugin, or add the MCP server to a client")
                        .option(&Arguments::project, "project", "for the project in this folder, not for the user")
                        .option(&Arguments::client, "client", "in place of the plugin, add the server to this client")
                        .choices(setup::client_names())
                        .option(&Arguments::file, "file", "the same for any JSON file that has mcpServers")
                        .option(&Arguments::print, "print", "only print the server's configuration")
                        .option(&Arguments::undo, "undo", "take out what the same command put in")
                        .effect(Effect::needs_approval)
                        .example("ckit setup")
                        .example("ckit setup --project --client cursor")
                        .example("ckit setup --undo")
                        .run(set_up, render));
}

} // namespace ckit::ops
