#pragma once

#include "support/text.hpp"

namespace ckit::workspace {

/// What the user names to be built or run, and how.
struct Subject {
    std::string text;      ///< a .hip or .cpp file, a program, a target or a plain request
    Strings args;          ///< the program's arguments
    Strings cmake_options; ///< -D options for a target, or macros for a source file
    Strings compile_flags; ///< more compiler flags for a source file
    std::optional<std::string> build_dir;
    std::optional<std::string> preset;
    bool full = false; ///< build all of a program's instances
    unsigned jobs = 0; ///< 0: by cores and free memory
};

} // namespace ckit::workspace
