// Git's trees and the changes between them, read in bulk: one command for any number of commits.
#pragma once

#include "port/plan.hpp"

namespace ckit::port {

struct Entry {
    std::string mode; ///< empty where there is no such file
    std::string id;

    bool operator==(const Entry&) const = default;
    bool is_blob() const { return mode.starts_with("1") && mode != "160000"; }
};

using Tree = std::map<std::string, Entry>;

struct Change {
    std::string path;
    Entry before;
    Entry after;
};

/// Every file of `tree`, which is anything that names one.
Tree read_tree(const host::Git& git, const std::string& tree);

/// For each commit, in order. A rename is a removal and an addition.
std::vector<std::vector<Change>> read_changes(const host::Git& git, const std::vector<Commit>& commits);

/// For each commit, its patch as format-patch makes it, but without the message.
Strings read_patches(const host::Git& git, const std::vector<Commit>& commits);

/// The contents of objects, in order. Throws Error for one that is missing.
Strings read_objects(const host::Git& git, const Strings& ids);

} // namespace ckit::port
