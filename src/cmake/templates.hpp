// The templates of configure_file, file(CONFIGURE) and string(CONFIGURE).
#pragma once

#include "cmake/project.hpp"

namespace ckit::cmake {

/// What configure_file makes of `text` in the project at `source`, with these variables.
std::string configured(std::string_view text, const Path& source, const Variables& variables);

} // namespace ckit::cmake
