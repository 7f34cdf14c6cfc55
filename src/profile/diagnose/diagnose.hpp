#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

/// Ranks the kernels and gives each its short name, lines, occupancy, metrics, roofline and bottlenecks. The peaks are
/// those of `gpu`, a product or a target, or else of the GPU that the profile names.
void diagnose(Profile& profile, const std::optional<std::string>& gpu = {});

/// Keeps the kernels in whose name or short name the regular expression finds a match. Throws if there is none.
void keep_kernels(Profile& profile, const std::string& pattern);

} // namespace ckit::profile
