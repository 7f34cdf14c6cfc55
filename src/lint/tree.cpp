#include "lint/tree.hpp"

#include "support/error.hpp"

#include <algorithm>

namespace ckit::lint {
namespace {

constexpr std::uintmax_t largest_source = 2 << 20;
constexpr std::string_view nul("\0", 1);

bool is_code(const Path& path) {
    static const std::set<std::string> extensions{
        ".py",   ".pyi",   ".c",  ".cc",   ".cpp", ".cu",   ".cuh", ".h",  ".hpp", ".hip", ".inc", ".in", ".td",
        ".mlir", ".cmake", ".sh", ".toml", ".yml", ".yaml", ".js",  ".ts", ".rs",  ".go",  ".cfg", ""};
    return extensions.contains(path.extension()) || path.filename() == "CMakeLists.txt" ||
           path.filename() == "CMakePresets.json" || path.filename().string().starts_with("Dockerfile");
}

/// Tracked files and new ones that are not ignored; outside git, all. Links to folders are not followed.
Strings list_files(host::Host& local, const Path& root) {
    if (!fs::is_directory(root)) {
        throw Error(Status::usage, root.string() + " is not a folder", "correct `roots` in .ckit-lint.toml");
    }
    Strings files = split(
        host::Git(local, root).value({"ls-files", "-z", "--cached", "--others", "--exclude-standard"}).value_or(""),
        nul);
    if (!files.empty()) {
        std::erase_if(files, [&](const std::string& file) { return !fs::exists(fs::symlink_status(root / file)); });
        return files;
    }
    for (fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied);
         entry != decltype(entry)(); ++entry) {
        if (contains(Strings{".git", "node_modules"}, entry->path().filename().string())) {
            entry.disable_recursion_pending();
        } else if (entry->is_symlink() || !entry->is_directory()) {
            files.push_back(entry->path().lexically_relative(root));
        }
    }
    std::ranges::sort(files);
    return files;
}

bool equal_but_for_underscores(std::string_view a, std::string_view b) {
    const auto skip = [](std::string_view& text) {
        text.remove_prefix(std::min(text.find_first_not_of('_'), text.size()));
    };
    for (skip(a), skip(b); !a.empty() && !b.empty() && a[0] == b[0]; skip(a), skip(b)) {
        a.remove_prefix(1);
        b.remove_prefix(1);
    }
    return a.empty() && b.empty();
}

} // namespace

void for_each_word(std::string_view text, const std::function<void(std::string_view)>& visit) {
    const auto is_part = [](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
    };
    for (const auto* start = std::find_if(text.begin(), text.end(), is_part); start != text.end();) {
        const auto* end = std::find_if_not(start, text.end(), is_part);
        start += start != text.begin() && start[-1] == '\\' ? 1 : 0; // the n of a line break's escape
        if (start != end && *start > '9') {
            visit({start, end});
        }
        start = std::find_if(end, text.end(), is_part);
    }
}

Guess guess_among(std::string_view wrong, const Words& words) {
    Strings same;
    Strings similar;
    const auto reach = std::max<std::ptrdiff_t>(2, std::ssize(wrong) / 4);
    for (const auto word : words) {
        if (std::abs(std::ssize(word) - std::ssize(wrong)) > reach) {
            continue;
        }
        if (equal_but_for_underscores(word, wrong)) {
            same.emplace_back(word);
        } else if (wrong.size() > 3 &&
                   (word.starts_with(wrong.substr(0, 3)) || word.ends_with(wrong.substr(wrong.size() - 3)))) {
            similar.emplace_back(word);
        }
    }
    const auto close = nearest(wrong, same.empty() ? similar : same, 1);
    return {close.empty() ? std::nullopt : std::optional(close[0]), same.size() == 1 && !close.empty()};
}

Tree::Tree(host::Host& local, const Path& root, const Settings& settings)
    : git_(local, root), files_(list_files(local, root)) {
    add_root(root, files_);
    for (const auto& other : settings.roots) {
        add_root(other, list_files(local, other));
    }
    for (const auto& source : sources_) {
        for_each_word(source.text, [&](std::string_view word) { words_.insert(word); });
    }
}

void Tree::add_root(const Path& root, const Strings& files) {
    roots_.push_back(root);
    for (const auto& file : files) {
        for (Path path = file; !path.empty(); path = path.parent_path()) {
            const auto [entry, is_new] = paths_.insert(path);
            if (!is_new) {
                break;
            }
            by_name_.emplace(path.filename(), &*entry);
        }
        if (std::error_code unreadable; is_code(file) && fs::file_size(root / file, unreadable) <= largest_source) {
            sources_.push_back({file, read_file(root / file)});
        }
    }
}

Strings Tree::ending_with(const std::string& suffix) const {
    Strings paths;
    for (auto [entry, end] = by_name_.equal_range(Path(suffix).filename()); entry != end; ++entry) {
        if (*entry->second == suffix || entry->second->ends_with("/" + suffix)) {
            paths.push_back(*entry->second);
        }
    }
    return paths;
}

std::set<std::string> Tree::ignored(const Strings& paths) const {
    auto command = git_.command({"check-ignore", "--no-index", "--stdin", "-z"});
    for (const auto& path : paths) {
        command.input += path + '\0' + path + "/" + '\0';
    }
    std::set<std::string> found;
    for (const auto& path : split(host().run(command).out, nul)) {
        found.insert(path.ends_with('/') ? path.substr(0, path.size() - 1) : path);
    }
    return found;
}

std::map<std::string, Fate> Tree::fates(const Strings& paths) const {
    std::map<std::string, Fate> fates;
    Strings arguments{"--literal-pathspecs", "log", "--diff-filter=D", "--no-renames",
                      "--name-only",         "-z",  "--format=%x01%h", "--"};
    append(arguments, paths);
    for (const auto& record : split(paths.empty() ? "" : git_.value(arguments).value_or(""), "\1")) {
        const auto words = split(record, std::string_view("\n\0", 2));
        for (const auto& path : paths) {
            if (std::ranges::any_of(
                    words, [&](const std::string& file) { return file == path || file.starts_with(path + "/"); })) {
                fates.emplace(path, Fate{words[0]});
            }
        }
    }
    for (auto& [path, fate] : fates) {
        // Looking for renames among all of a commit's files is slow, and a moved file mostly keeps its name.
        Strings compare{"--literal-pathspecs", "diff-tree",       "-r",       "-M", "-z", "--no-commit-id",
                        "--name-status",       "--diff-filter=R", fate.commit};
        if (const auto namesakes = ending_with(Path(path).filename()); namesakes.size() == 1) {
            append(compare, {"--", path, namesakes[0]});
        }
        const auto renames = git_.entries(compare);
        if (const auto old = std::ranges::find(renames, path);
            old != renames.end() && old + 1 != renames.end() && has(old[1])) {
            fate.moved_to = old[1];
        }
    }
    return fates;
}

} // namespace ckit::lint
