// The rules about what a change takes away: a barrier, a wait, a 64-bit type, a question for the wave size.
#pragma once

#include "review/rules.hpp"

namespace ckit::review {

std::vector<Remark> find_losses(const FileChange& file);

} // namespace ckit::review
