// A commit of the user's repository, checked out in a worktree that ckit owns.
//
// The worktrees stay in ckit's cache with their build trees, so the next commit in the same one rebuilds only what
// differs. In aiter, the CK submodule is checked out too, at the commit that aiter's commit pins.
#pragma once

#include "host/git.hpp"
#include "workspace/session.hpp"
#include "workspace/subject.hpp"

namespace ckit::workflow {

using workspace::Session;
using workspace::Subject;

/// The user's repository around the session's folder. Throws a usage Error where there is none.
host::Git repository_of(const Session& session);

class Pin {
public:
    /// Takes the worktree of this name, and waits if another command has it.
    Pin(const Session& session, const std::string& slot);

    /// `ck_commit` replaces the one that the commit pins.
    void check_out(const std::string& commit, const std::optional<std::string>& ck_commit = {});

    /// The session and the subject, moved from the user's tree into this one.
    Session session() const;
    Subject subject(Subject subject) const;

    const host::Git& git() const { return tree_; }
    const std::optional<std::string>& ck_commit() const { return ck_commit_; }

    /// The text with this tree's paths as the user's.
    std::string localize(std::string_view text) const;

private:
    const Session* session_;
    host::Git repository_;
    host::Git tree_;
    FileLock lock_;
    std::optional<std::string> ck_commit_;
};

} // namespace ckit::workflow
