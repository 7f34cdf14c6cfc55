// Paths as text: nothing here looks at the disk, so it all holds for a host's paths too.
#pragma once

#include "support/files.hpp"

namespace ckit {

/// Without "." and ".." where they can go, and with no slash at the end.
Path normal(const Path& path);

/// What follows `folder` in `path`, or nothing where the path is elsewhere.
std::optional<Path> path_below(const Path& path, const Path& folder);

/// Whether `path` is `folder` or below it. Both must be normal, which makes this much quicker than `path_below`.
bool is_within(const Path& path, const Path& folder);

/// Whether the name is that of a C, C++, HIP or CUDA file that is compiled by itself.
bool is_translation_unit(std::string_view name);

/// The same, or that of a header.
bool is_cpp_file(std::string_view name);

} // namespace ckit
