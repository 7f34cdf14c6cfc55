#pragma once

#include "profile/compare.hpp"

namespace ckit::profile {

/// One HTML page that needs no script and no other file. It tells of the first `kernels` kernels.
std::string to_page(const Profile& profile, const std::optional<Comparison>& comparison, std::size_t kernels);

} // namespace ckit::profile
