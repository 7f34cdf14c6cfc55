#include "port/trees.hpp"

#include "support/error.hpp"

#include <fmt/format.h>

namespace ckit::port {
namespace {

constexpr std::string_view nul("\0", 1);

/// diff-tree copies a line that names no object to its output, which tells the commits apart.
Strings differences(const host::Git& git, const std::vector<Commit>& commits, const Strings& format) {
    if (commits.empty()) {
        return {};
    }
    const auto mark = fmt::format("next after {}\n", commits.back().id);
    Strings trees;
    for (const auto& commit : commits) {
        append(trees, {commit.parent + "^{tree}", commit.id + "^{tree}"});
    }
    trees = split(git.output({"cat-file", "--batch-check=%(objectname)"}, join(trees, "\n") + "\n"), "\n");
    std::string input;
    for (std::size_t at = 0; at < commits.size(); ++at) {
        input += fmt::format("{} {}\n{}", trees.at(2 * at), trees.at(2 * at + 1), mark);
    }
    Strings arguments{"diff-tree", "--stdin", "-r"};
    append(arguments, format);
    const auto output = git.output(arguments, input);

    Strings parts;
    for (std::size_t at = 0; parts.size() < commits.size();) {
        const auto end = output.find(mark, at);
        if (end == std::string::npos) {
            throw Error(Status::environment, "git could not compare " + commits[parts.size()].id + " with its parent",
                        "fetch the missing history, as with `git fetch --unshallow`");
        }
        const auto first = std::min(output.find('\n', at) + 1, end); // past the line that names the trees
        parts.push_back(output.substr(first, end - first));
        at = end + mark.size();
    }
    return parts;
}

Entry entry_of(std::string_view mode, const std::string& id) {
    return mode == "000000" ? Entry() : Entry{std::string(mode), id};
}

} // namespace

Tree read_tree(const host::Git& git, const std::string& tree) {
    Tree files;
    for (const auto& line : git.entries({"ls-tree", "-r", "-z", "--full-tree", tree})) {
        const auto tab = line.find('\t');
        const auto fields = split(std::string_view(line).substr(0, tab));
        files.emplace_hint(files.end(), line.substr(tab + 1), Entry{fields.at(0), fields.at(2)});
    }
    return files;
}

std::vector<std::vector<Change>> read_changes(const host::Git& git, const std::vector<Commit>& commits) {
    std::vector<std::vector<Change>> all;
    for (const auto& raw : differences(git, commits, {"--raw", "-z", "--no-renames", "--no-abbrev"})) {
        auto& changes = all.emplace_back();
        const auto entries = split(raw, nul);
        for (std::size_t at = 0; at + 1 < entries.size(); at += 2) {
            const auto fields = split(entries[at], ": ");
            changes.push_back(
                {entries[at + 1], entry_of(fields.at(0), fields.at(2)), entry_of(fields.at(1), fields.at(3))});
        }
    }
    return all;
}

Strings read_patches(const host::Git& git, const std::vector<Commit>& commits) {
    return differences(git, commits, {"-p", "-M", "--binary", "--full-index"});
}

Strings read_objects(const host::Git& git, const Strings& ids) {
    Strings objects;
    const auto output = git.output({"cat-file", "--batch=%(objectsize)"}, ids.empty() ? "" : join(ids, "\n") + "\n");
    for (std::size_t at = 0; at < output.size();) {
        const auto start = output.find('\n', at) + 1;
        const auto size = parse_integer(std::string_view(output).substr(at, start - 1 - at));
        if (!size) {
            throw Error(Status::environment,
                        fmt::format("{} lacks the object {}", git.directory().string(), ids.at(objects.size())),
                        "fetch the missing history");
        }
        objects.push_back(output.substr(start, *size));
        at = start + *size + 1;
    }
    return objects;
}

} // namespace ckit::port
