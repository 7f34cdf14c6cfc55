#include "setup/clients.hpp"

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::setup {
namespace {

using Document = nlohmann::ordered_json;

struct Client {
    std::string_view name;
    std::string_view user_file; ///< from the home folder
    std::string_view project_file;
    std::string_view key;
};

constexpr std::array clients{
    Client{"claude-code", ".claude.json", ".mcp.json", "mcpServers"},
    Client{"cursor", ".cursor/mcp.json", ".cursor/mcp.json", "mcpServers"},
    Client{"gemini", ".gemini/settings.json", ".gemini/settings.json", "mcpServers"},
    Client{"vscode", ".config/Code/User/mcp.json", ".vscode/mcp.json", "servers"},
};

Path home() {
    if (const auto folder = environment_variable("HOME")) {
        return *folder;
    }
    throw Error(Status::environment, "HOME is not set", "set it, or use --project");
}

Document server_entry() {
    return {{"command", own_executable().string()}, {"args", Strings{"mcp"}}};
}

bool is_ours(const Document& entry) {
    return entry.contains("command") && entry["command"].is_string() &&
           Path(entry["command"].get<std::string>()).filename() == "ckit";
}

Document parse_file(const ClientFile& file, std::string_view text) {
    const auto within_limit = [&](int depth, Document::parse_event_t /*event*/, const Document& /*value*/) {
        return depth <= 200
                   ? true
                   : throw Error(Status::usage, file.path.string() + " is nested too deeply", "check the file");
    };
    auto document = trim(strip_bom(text)).empty() ? Document::object() : Document::parse(text, within_limit, false);
    if (!document.is_object() || !document.value(file.key, Document::object()).is_object()) {
        throw Error(Status::usage,
                    file.path.string() + " is not a plain JSON object, and rewriting it could lose comments",
                    "add what `ckit setup --print` shows by hand");
    }
    return document;
}

/// With the indentation and line ends that the file had.
std::string formatted_like(const Document& document, std::string_view old) {
    const auto lines = split_lines(old);
    const auto indent = lines.size() > 2 ? lines[1].substr(0, lines[1].find_first_not_of(" \t")) : "  ";
    const auto text = document.dump(static_cast<int>(indent.size()), indent.starts_with('\t') ? '\t' : ' ') + "\n";
    return contains(old, "\r\n") ? replace_all(text, "\n", "\r\n") : text;
}

/// Exists while `thing` is something that ckit made, and may therefore remove.
Path made_mark(const std::string& thing) {
    return state_directory() / "setup" / short_hash(thing);
}

} // namespace

Strings client_names() {
    Strings names;
    for (const auto& client : clients) {
        names.emplace_back(client.name);
    }
    return names;
}

ClientFile client_file(const std::string& client, Scope scope, const Path& project) {
    const auto& found = *std::ranges::find(clients, client, &Client::name);
    if (scope == Scope::project) {
        return {project / found.project_file, std::string(found.key)};
    }
    const auto elsewhere = client == "claude-code" ? environment_variable("CLAUDE_CONFIG_DIR") : std::nullopt;
    return {(elsewhere ? Path(*elsewhere) : home()) / found.user_file, std::string(found.key)};
}

std::string server_configuration(const std::string& key) {
    Document document;
    document[key]["ckit"] = server_entry();
    return document.dump(2);
}

std::string merge_server(const ClientFile& file, Direction direction) {
    const auto name = file.path.string();
    const auto text = read_file_if_present(file.path);
    const auto before = parse_file(file, text.value_or(""));
    auto document = before;
    auto& servers = document[file.key];
    const bool is_listed = servers.contains("ckit");
    if (is_listed && !is_ours(servers["ckit"])) {
        throw Error(Status::usage, name + " has another server called ckit", "rename or remove that one first");
    }

    if (direction == Direction::install) {
        servers["ckit"].update(server_entry());
        if (document == before) {
            return "the server is already in " + name;
        }
        if (!text) {
            write_file(made_mark(name), "1\n");
        }
        if (!before.contains(file.key)) {
            write_file(made_mark(name + file.key), "1\n");
        }
        write_file(file.path, formatted_like(document, text.value_or("")));
        return "added the server to " + name;
    }

    if (!is_listed) {
        return "the server is not in " + name;
    }
    servers.erase("ckit");
    if (fs::remove(made_mark(name + file.key)) && servers.empty()) {
        document.erase(file.key);
    }
    if (fs::remove(made_mark(name)) && document.empty()) {
        fs::remove(file.path);
    } else {
        write_file(file.path, formatted_like(document, *text));
    }
    return "removed the server from " + name;
}

std::string link_plugin(Scope scope, const Path& project, Direction direction) {
    const auto elsewhere = environment_variable("CLAUDE_CONFIG_DIR");
    const auto link = (scope == Scope::project ? project / ".claude"
                       : elsewhere             ? Path(*elsewhere)
                                               : home() / ".claude") /
                      "skills/ckit";
    const bool is_linked = fs::is_symlink(link) && fs::read_symlink(link).string().ends_with("share/ckit/plugin");
    if (!is_linked && fs::exists(fs::symlink_status(link))) {
        throw Error(Status::usage, link.string() + " exists, and ckit did not make it", "move it away first");
    }
    if (is_linked) {
        fs::remove(link);
    }
    if (direction == Direction::undo) {
        return fmt::format("{} {}", is_linked ? "removed the plugin from" : "the plugin is not in", link.string());
    }
    fs::create_directories(link.parent_path());
    fs::create_directory_symlink(data_directory() / "plugin", link);
    return fmt::format("linked the plugin as {}: it loads in Claude Code's next session", link.string());
}

} // namespace ckit::setup
