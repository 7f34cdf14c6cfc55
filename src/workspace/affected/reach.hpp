// What the two kinds of checkout share in finding affected tests.
#pragma once

#include "workspace/affected/affected.hpp"

#include <set>

namespace ckit::workspace {

struct Reach {
    std::map<std::string, std::string> reasons; ///< by test
    std::set<Path> used;                        ///< the changed files that reach some test
};

Reach reach_in_cmake_project(const Checkout& checkout, const std::set<Path>& changed, const Request& build);
Reach reach_in_aiter(const Checkout& checkout, const std::set<Path>& changed);

} // namespace ckit::workspace
