// What a port will do, for a person to approve. The file is this struct as JSON.
#pragma once

#include "host/git.hpp"
#include "support/ck_folders.hpp"
#include "support/json.hpp"

namespace ckit::port {

inline constexpr int plan_version = 1;

/// One of the two repositories, as it stood when the plan was made.
struct Side {
    std::string host = "local";
    std::string path;
    std::string revision; ///< as the user named it; the plan holds while it is still `commit`
    std::string commit;
};
CKIT_DECLARE_JSON(Side);

struct Commit {
    std::string id;
    std::string parent; ///< its change is the difference from this; the empty tree for a first commit
    std::string author;
    std::string subject;
    std::string note;  ///< why it is left out, or how a merge is ported
    Strings conflicts; ///< the files that are predicted to conflict
};
CKIT_DECLARE_JSON(Commit);

struct Plan {
    int version = plan_version;
    Side source;
    Side monorepo;
    std::string prefix = ck_in_monorepo;
    std::string branch;
    std::vector<Commit> commits; ///< in the order they are applied
    std::vector<Commit> left_out;
    /// The files that the monorepo has changed too. All others must come out as the source has them.
    Strings merged_files;
    Strings notices;
};
CKIT_DECLARE_JSON(Plan);

/// Returns the file's path.
Path save_plan(const Plan& plan, const std::optional<Path>& path);

/// Throws a usage Error for a file that is no plan, or is of a later version.
Plan load_plan(const Path& path);

std::string to_text(const Plan& plan);

} // namespace ckit::port
