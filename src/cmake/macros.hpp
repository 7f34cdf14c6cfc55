// The macros that a project's CMake gives to one source file.
#pragma once

#include "cmake/project.hpp"

namespace ckit::cmake {

/// Reads only the top folder and those on the way to `file`. The answer's definitions are the file's: those of these
/// folders, and those that all its targets share. What a target takes from the libraries that it links is left out.
Project read_for_file(const Path& source, const Variables& variables, const Path& file);

} // namespace ckit::cmake
