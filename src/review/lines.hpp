// The lines of code that a change answers for, with their surroundings.
#pragma once

#include "review/change.hpp"

namespace ckit::review {

/// The line without its comments and its indentation.
std::string code_of(std::string_view line);

struct ChangedLine {
    const FileChange* file;
    int number;
    std::string code;
    std::string statement;  ///< the lines of its statement, joined
    std::string conditions; ///< of the #if blocks that it is in, and of the lines just above it
};

std::vector<ChangedLine> added_lines(const FileChange& file);

/// Lines that the change leaves as they were, but takes out of an #if about the GPU.
std::vector<ChangedLine> exposed_lines(const FileChange& file);

} // namespace ckit::review
