#pragma once

#include "port/plan.hpp"
#include "support/ck_folders.hpp"

namespace ckit::port {

struct Gathering {
    Path source;       ///< on the source's host: any folder of a CK clone or of aiter
    Path monorepo;     ///< local
    std::string range; ///< A..B; empty for the commits that are not upstream
    std::string onto = "HEAD";
    std::optional<std::string> branch;
    std::string prefix = ck_in_monorepo;
};

/// Reads both repositories, and changes neither.
Plan gather(host::Host& source_host, host::Host& local, const Gathering& gathering);

/// Throws a usage Error unless the monorepo can get a new branch of this name.
void check_new_branch(const host::Git& monorepo, const std::string& branch);

} // namespace ckit::port
