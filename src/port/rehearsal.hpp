// Applies commits to a tree in memory, which predicts conflicts and writes to no repository.
#pragma once

#include "port/trees.hpp"

#include <set>

namespace ckit::port {

class Rehearsal {
public:
    /// Starts from a tree of `target`. The changes come from `source`. `local` runs the merges of single files.
    Rehearsal(const host::Git& source, const host::Git& target, host::Host& local, Tree start)
        : source_(&source), target_(&target), local_(&local), tree_(std::move(start)) {}

    struct Outcome {
        bool changed = false;
        Strings conflicts;
    };

    /// After a conflict it goes on as if the source's side had been chosen.
    Outcome apply(const std::vector<Change>& changes);

    const Tree& tree() const { return tree_; }
    const std::set<std::string>& merged_files() const { return merged_files_; }

private:
    std::optional<Entry> merge(const Entry& ours, const Change& change);

    const host::Git* source_;
    const host::Git* target_;
    host::Host* local_;
    Tree tree_;
    std::set<std::string> from_source_;         ///< ids in the tree that only the source has
    std::map<std::string, std::string> merged_; ///< contents by id, which no repository has
    std::set<std::string> merged_files_;
};

} // namespace ckit::port
