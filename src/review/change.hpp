// A change under review: the working tree against HEAD, one commit, or a range.
#pragma once

#include "host/git.hpp"

namespace ckit::review {

/// The two ends of a change.
struct Ends {
    std::string before;               ///< a commit; the empty tree before the first one
    std::optional<std::string> after; ///< nothing: the working tree, with its untracked files
};

/// `range` is empty, COMMIT, A..B or A...B. A range starts where B left A, as a pull request does.
Ends ends_of(const host::Git& git, const std::string& range);

/// Removed lines, and the added ones that took their place.
struct Hunk {
    int line = 0; ///< of the first added line, or the line before the gap
    Strings removed;
    Strings added;
};

struct FileChange {
    std::string path; ///< from the top of the repository
    bool is_deleted = false;
    std::vector<Hunk> hunks; ///< of C++ files only
    std::string text;        ///< of those, after the change
};

std::vector<FileChange> read_change(const host::Git& git, const Ends& ends);

} // namespace ckit::review
