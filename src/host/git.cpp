#include "host/git.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::host {

Command Git::command(const Strings& arguments) const {
    Command command{.arguments = {"git", "-C", directory_},
                    .environment = {{"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_TERMINAL_PROMPT", "0"}, {"LC_ALL", "C"}}};
    // Without this, `git diff` refreshes the index whatever GIT_OPTIONAL_LOCKS says.
    append(command.arguments, {"-c", "diff.autoRefreshIndex=false"});
    append(command.arguments, arguments);
    return command;
}

Completion Git::run(const Strings& arguments) const {
    return host_->run(command(arguments));
}

std::string Git::output(const Strings& arguments, std::string input) const {
    auto fed = command(arguments);
    fed.input = std::move(input);
    return host_->output(fed);
}

std::optional<std::string> Git::value(const Strings& arguments) const {
    auto completion = run(arguments);
    if (!completion.ok()) {
        return std::nullopt;
    }
    if (completion.out.ends_with('\n')) {
        completion.out.pop_back();
    }
    return std::move(completion.out);
}

Strings Git::entries(const Strings& arguments) const {
    return split(output(arguments), std::string_view("\0", 1));
}

std::optional<Path> Git::top_level() const {
    return value({"rev-parse", "--show-toplevel"});
}

std::optional<std::string> Git::find_commit(const std::string& revision) const {
    return value({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

std::string Git::commit(const std::string& revision) const {
    if (auto id = find_commit(revision)) {
        return std::move(*id);
    }
    throw Error(Status::usage, fmt::format("'{}' names no commit in {}", revision, directory_.string()),
                "check the name with `git log`, or fetch the commit first");
}

std::string Git::empty_tree() const {
    return std::string(trim(output({"hash-object", "-t", "tree", "--stdin"})));
}

} // namespace ckit::host
