#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

/// The profile of what the simulator counted, with lines and LDS layouts, and no other diagnosis yet.
Profile simulated_profile(const std::vector<report::KernelCounters>& counted, const std::string& target);

} // namespace ckit::profile
