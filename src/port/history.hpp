// The source's commits as one line, which is what `git am` can take.
#pragma once

#include "port/plan.hpp"

namespace ckit::port {

struct History {
    std::vector<Commit> commits;
    std::vector<Commit> left_out;
    std::int64_t oldest = 0; ///< the earliest author's time
};

/// The commits that `tip` has and `bases` lack. A merge gives way to the commits that it brought in, where applying
/// those in turn leads to its tree. Otherwise it stands for them, as its difference from its first parent.
History read_history(const host::Git& source, host::Host& local, const std::string& tip, const Strings& bases);

} // namespace ckit::port
