// A saved profile is {"ckit_profile": PROFILE}, with the profile as `ckit profile --json` prints it.
#pragma once

#include "profile/profile.hpp"
#include "support/files.hpp"

namespace ckit::profile {

bool is_saved_profile(const Path& path);

/// Throws a usage Error where saving would replace a file that is not a saved profile.
void require_free_for_profile(const Path& path);

void save_profile(const Path& path, const Profile& profile);

/// Throws a usage Error for a damaged file, or one of another version.
Profile load_profile(const Path& path);

} // namespace ckit::profile
