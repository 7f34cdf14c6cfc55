// What the repository and the other roots have: files, the words of their code, and what git knows of lost files.
#pragma once

#include "host/git.hpp"
#include "lint/settings.hpp"

#include <set>
#include <unordered_set>

namespace ckit::lint {

using Words = std::unordered_set<std::string_view>;

/// Calls `visit` with each identifier of the text.
void for_each_word(std::string_view text, const std::function<void(std::string_view)>& visit);

struct Source {
    std::string path; ///< from its root
    std::string text;
};

/// A right name for a wrong one.
struct Guess {
    std::optional<std::string> name;
    bool is_certain = false; ///< the only one that differs in nothing but underscores
};

Guess guess_among(std::string_view wrong, const Words& words);

struct Fate {
    std::string commit;
    std::optional<std::string> moved_to;
};

class Tree {
public:
    Tree(host::Host& local, const Path& root, const Settings& settings);

    const Path& root() const { return git_.directory(); }
    const std::vector<Path>& roots() const { return roots_; }
    host::Host& host() const { return git_.host(); }
    const Strings& files() const { return files_; } ///< of the repository itself
    const std::vector<Source>& sources() const { return sources_; }
    const Words& words() const { return words_; }

    /// Whether a root has this file or folder.
    bool has(const std::string& path) const { return paths_.contains(path); }
    /// The files and folders whose path ends with these whole components.
    Strings ending_with(const std::string& suffix) const;

    /// Of these paths, those that git ignores, as it does build products.
    std::set<std::string> ignored(const Strings& paths) const;
    /// Of these paths, those that the repository once had.
    std::map<std::string, Fate> fates(const Strings& paths) const;

private:
    void add_root(const Path& root, const Strings& files);

    host::Git git_;
    std::vector<Path> roots_;
    Strings files_;
    std::set<std::string> paths_;
    std::multimap<std::string, const std::string*> by_name_;
    std::vector<Source> sources_;
    Words words_;
};

} // namespace ckit::lint
