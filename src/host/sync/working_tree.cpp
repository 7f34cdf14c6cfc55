#include "host/sync/working_tree.hpp"

#include "host/git.hpp"
#include "support/error.hpp"
#include "support/lexical.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace ckit::host {
namespace {

constexpr std::string_view manifest_header = "ckit manifest 1";
constexpr std::size_t most_files = 2'000'000;

bool is_home_or_above(const Path& folder) {
    return path_below(environment_variable("HOME").value_or("/"), folder).has_value();
}

/// Entries of `git ls-files -t`: a letter, which is '?' for an untracked file, a space and the path.
std::string list_with_git(Host& local, const Path& folder) {
    const Git git(local, folder);
    const Strings list{"ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"};
    if (is_present(folder / ".git")) {
        return git.output(list);
    }
    if (Completion inside = git.run(list); inside.ok() && !inside.out.empty()) {
        return std::move(inside.out);
    }
    // An empty repository lends git's reading of .gitignore files to a folder that has none.
    const TemporaryFolder empty;
    Git(local, empty.path()).output({"init", "--quiet", "--bare", "--template="});
    Strings borrowed{"--git-dir", empty.path(), "--work-tree", folder};
    append(borrowed, list);
    return git.output(borrowed);
}

std::vector<std::string_view> build_folders(const std::vector<std::string_view>& entries) {
    constexpr std::string_view cache = "CMakeCache.txt";
    std::vector<std::string_view> folders;
    for (const std::string_view entry : entries) {
        if (entry.starts_with('?') && entry.ends_with("/CMakeCache.txt")) {
            folders.push_back(entry.substr(0, entry.size() - cache.size()));
        }
    }
    return folders;
}

std::string stamp_of(const struct stat& facts) {
    // The change time catches an edit that puts the old modification time back.
    return fmt::format("{:x}.{:x}.{:x}.{:x}", facts.st_ino, facts.st_size, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

void scan(Host& local, const Path& folder, const std::string& prefix, Manifest& manifest) {
    const std::string listing = list_with_git(local, folder);
    const auto entries = nul_entries(listing);
    if (manifest.size() + entries.size() > most_files) {
        throw Error(Status::usage,
                    fmt::format("{} has over {} files to sync", folder.string(), with_commas(most_files)),
                    "name data and output folders in .gitignore");
    }
    const auto builds = build_folders(entries);
    const Descriptor opened(open(folder.c_str(), O_PATH | O_CLOEXEC));
    for (const std::string_view entry : entries) {
        const std::string name(entry.substr(2));
        struct stat facts{};
        if (std::ranges::any_of(builds, [&](std::string_view build) { return entry.starts_with(build); }) ||
            fstatat(opened.get(), name.c_str(), &facts, AT_SYMLINK_NOFOLLOW) != 0) {
            continue;
        }
        if (S_ISREG(facts.st_mode) || S_ISLNK(facts.st_mode)) {
            manifest.emplace_hint(manifest.end(), prefix + name, stamp_of(facts));
        } else if (S_ISDIR(facts.st_mode) && is_present(folder / name / ".git")) {
            scan(local, folder / name, prefix + name + (name.ends_with('/') ? "" : "/"), manifest);
        }
    }
}

bool is_submodule(const Path& folder) {
    return fs::is_regular_file(folder / ".git") && read_file(folder / ".git").starts_with("gitdir: ../") &&
           contains(read_file(folder / ".git"), "/modules/");
}

} // namespace

Manifest scan_working_tree(Host& local, const Path& root) {
    if (is_home_or_above(root) && !is_present(root / "CMakeLists.txt")) {
        throw Error(Status::usage, fmt::format("{} holds your home folder, so it is not synced", root.string()),
                    "work in a project's folder, or add --no-sync to `ckit remote run`");
    }
    Manifest manifest;
    scan(local, root, "./", manifest);
    return manifest;
}

std::string manifest_text(const Manifest& manifest) {
    std::string text = std::string(manifest_header) + '\0';
    for (const auto& [path, stamp] : manifest) {
        text.append(stamp).append(1, ' ').append(path).append(1, '\0');
    }
    return text;
}

Manifest parse_manifest(std::string_view text) {
    Manifest manifest;
    for (const std::string_view entry : nul_entries(text)) {
        if (const auto space = entry.find(" ./"); space != std::string_view::npos) {
            manifest.emplace_hint(manifest.end(), entry.substr(space + 1), entry.substr(0, space));
        }
    }
    return manifest;
}

std::vector<std::string_view> nul_entries(std::string_view text) {
    std::vector<std::string_view> entries;
    for (auto end = text.find('\0'); end != std::string_view::npos; end = text.find('\0')) {
        entries.push_back(text.substr(0, end));
        text.remove_prefix(end + 1);
    }
    return entries;
}

Path project_root(const Path& directory) {
    Path root = normal(directory);
    for (Path folder = root; !is_home_or_above(folder); folder = folder.parent_path()) {
        if (is_present(folder / ".git") && !is_submodule(folder)) {
            return folder;
        }
        if (is_present(folder / "CMakeLists.txt")) {
            root = folder;
        }
    }
    return root;
}

} // namespace ckit::host
