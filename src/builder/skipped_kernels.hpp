// Keeps the compiler from instantiating kernels that a run will not launch.
//
// An `extern template` after the last line of a source does that. Its text is the demangled name of a kernel in an
// earlier object of the source, so after an edit it may be wrong. The source is then read again without it.
#pragma once

#include "builder/tree.hpp"

namespace ckit::builder {

/// The demangled names of an object's kernel templates, by symbol. Kernels that C++ cannot name are left out.
std::map<std::string, std::string> kernel_templates(const BuildTree& tree, const Path& nm, const Path& object);

/// The text to put after the source. Each line has its kernel's symbol in a comment.
std::string skipping(const std::map<std::string, std::string>& kernels);

bool skips(std::string_view text, std::string_view symbol);

/// The file name that the compiler's messages give to that text.
inline constexpr const char* skipping_file_name = "<skipped kernels>";

} // namespace ckit::builder
