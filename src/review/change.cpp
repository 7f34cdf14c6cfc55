#include "review/change.hpp"

#include "support/lexical.hpp"

#include <re2/re2.h>

namespace ckit::review {
namespace {

/// One list of hunks for each file of a patch with no context.
std::vector<std::vector<Hunk>> parse_patch(std::string_view patch) {
    static const RE2 header(R"(^@@ -\S+ \+(\d+))");
    std::vector<std::vector<Hunk>> files;
    std::string_view last_file;
    for (const auto line : split_lines(patch)) {
        // A file whose type changed has two sections, and one entry in the list of names.
        if (line.starts_with("diff --git ") && std::exchange(last_file, line) != line) {
            files.emplace_back();
        } else if (int first = 0; !files.empty() && RE2::PartialMatch(line, header, &first)) {
            files.back().push_back({first});
        } else if (!files.empty() && !files.back().empty() && (line.starts_with('+') || line.starts_with('-'))) {
            auto& hunk = files.back().back();
            (line[0] == '+' ? hunk.added : hunk.removed).emplace_back(line.substr(1));
        }
    }
    return files;
}

FileChange untracked_file(const host::Git& git, const std::string& path) {
    FileChange file{path};
    if (is_cpp_file(path)) {
        file.text = read_file_if_present(git.directory() / path).value_or("");
        const auto lines = split_lines(file.text);
        file.hunks.push_back({.line = 1, .added = {lines.begin(), lines.end()}});
    }
    return file;
}

} // namespace

Ends ends_of(const host::Git& git, const std::string& range) {
    static const RE2 two_ends(R"((.*?)\.{2,3}(.*))");
    if (std::string from, to; RE2::FullMatch(range, two_ends, &from, &to)) {
        const auto start = git.commit(from.empty() ? "HEAD" : from);
        const auto after = git.commit(to.empty() ? "HEAD" : to);
        return {git.value({"merge-base", start, after}).value_or(start), after};
    }
    const auto after = range.empty() ? std::nullopt : std::optional(git.commit(range));
    const auto before = git.value({"rev-parse", "--verify", "--quiet", after ? *after + "^" : "HEAD"});
    return {before ? *before : git.empty_tree(), after};
}

std::vector<FileChange> read_change(const host::Git& git, const Ends& ends) {
    // The plumbing, which the user's settings for `git diff` do not change.
    auto diff = ends.after ? Strings{"diff-tree", "-r", ends.before, *ends.after} : Strings{"diff-index", ends.before};
    append(diff, {"-M", "--ignore-submodules", "--ignore-cr-at-eol"});
    const auto with = [&](const Strings& more) {
        auto arguments = diff;
        append(arguments, more);
        return arguments;
    };

    std::vector<FileChange> files;
    const auto entries = git.entries(with({"--name-status", "-z"}));
    for (std::size_t at = 0; at + 1 < entries.size(); at += 2) {
        const auto kind = entries[at][0];
        Strings paths{":(literal)" + entries[at + 1]};
        if (kind == 'R') {
            paths.push_back(":(literal)" + entries.at(++at + 1));
        }
        FileChange file{entries[at + 1], kind == 'D'};
        paths.insert(paths.begin(), {"-p", "-U0", "--"});
        const auto patch = parse_patch(git.output(with(paths)));
        if (patch.empty()) {
            continue; // only its time or its line ends differ
        }
        if (is_cpp_file(file.path) && !file.is_deleted) {
            file.hunks = patch.back();
            file.text = ends.after ? git.output({"cat-file", "blob", *ends.after + ":" + file.path})
                                   : read_file_if_present(git.directory() / file.path).value_or("");
        }
        files.push_back(std::move(file));
    }
    for (const auto& path :
         ends.after ? Strings() : git.entries({"ls-files", "-z", "--others", "--exclude-standard"})) {
        files.push_back(untracked_file(git, path));
    }
    return files;
}

} // namespace ckit::review
