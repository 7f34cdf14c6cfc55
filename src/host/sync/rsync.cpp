#include "host/sync/rsync.hpp"

#include "support/lexical.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::host {
namespace {

/// rsync splits its remote shell into words itself, and reads a doubled quote as one.
std::string remote_shell(const Strings& words) {
    Strings quoted;
    for (const std::string& word : words) {
        quoted.push_back('"' + replace_all(word, "\"", "\"\"") + '"');
    }
    return join(quoted, " ");
}

/// rsync puts the host's name between the remote shell and its own command. The shell leads to the host already, so
/// the name is a command that just runs the rest.
std::string on_host(const Strings& shell, const std::string& path) {
    return shell.empty() ? path : "env:" + path;
}

/// The remote rsync expands wildcards in a source's path.
std::string without_wildcards(std::string path) {
    RE2::GlobalReplace(&path, RE2(R"([*?\[])", RE2::Latin1), R"([\0])");
    return path;
}

void rsync(ShellHost& host, const Strings& shell, const Strings& arguments, std::string input = {}) {
    Command command{.arguments = {"rsync", "--links", "--perms", "--compress", "-s"}, .input = std::move(input)};
    if (!shell.empty()) {
        command.arguments.push_back("--rsh=" + remote_shell(shell));
    }
    append(command.arguments, arguments);
    const auto local = local_host(host.stop_token());
    const Completion completion = local->run(command);
    if (completion.ok()) {
        return;
    }
    if (!local->find_program("rsync") || !host.find_program("rsync")) {
        throw Error(Status::environment, fmt::format("rsync must be installed both here and on {}", host.name()),
                    "install the package rsync where it is missing");
    }
    throw Error(Status::environment,
                fmt::format("copying with {} failed: {}", host.name(), cut_middle(trim(completion.err), 2000)),
                "see rsync's message above, and run the command again");
}

bool is_folder(Host& host, const Path& path) {
    return host.run({{"test", "-d", path}}).ok();
}

Path destination_for(Host& source_host, const Path& source, Host& host, const Path& typed, IfPresent if_present) {
    if (!source_host.exists(source)) {
        throw Error(Status::usage, fmt::format("there is no {} on {}", source.string(), source_host.name()),
                    "check the path; a relative one starts from the current folder, or its copy on the host");
    }
    const bool goes_inside = !typed.has_filename() || is_folder(host, typed);
    Path destination = normal(typed / (goes_inside ? normal(source).filename() : ""));
    if (if_present == IfPresent::refuse && host.exists(destination)) {
        throw Error(Status::usage, fmt::format("{} exists on {}", destination.string(), host.name()),
                    "choose another destination, or add --force to overwrite it");
    }
    host.output({{"mkdir", "-p", "--", destination.parent_path()}});
    return destination;
}

} // namespace

void stage_files(ShellHost& host, const Path& root, const Strings& files, const Path& tree, const Path& stage) {
    const Strings shell = host.reach({}, Terminal::none);
    rsync(host, shell,
          {"--checksum", "--from0", "--files-from=-", "--ignore-missing-args", "--compare-dest=" + tree.string(),
           root.string() + "/", on_host(shell, stage.string() + "/")},
          join(files, std::string_view("\0", 1)));
}

Path upload(ShellHost& host, const Path& local, const Path& remote, IfPresent if_present) {
    Path destination = destination_for(*local_host(), local, host, remote, if_present);
    const auto [holder, path] = host.locate(destination);
    const Strings shell = holder->reach({}, Terminal::none);
    const std::string slash = fs::is_directory(local) ? "/" : "";
    rsync(*holder, shell, {"--recursive", "--checksum", local.string() + slash, on_host(shell, path)});
    return destination;
}

Path download(ShellHost& host, const Path& remote, const Path& local, IfPresent if_present) {
    Path destination = destination_for(host, remote, *local_host(), local, if_present);
    const auto [holder, path] = host.locate(remote);
    const Strings shell = holder->reach({}, Terminal::none);
    const std::string source = path.string() + (is_folder(host, remote) ? "/" : "");
    rsync(
        *holder, shell,
        {"--recursive", "--checksum", on_host(shell, shell.empty() ? source : without_wildcards(source)), destination});
    return destination;
}

} // namespace ckit::host
