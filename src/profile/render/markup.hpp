#pragma once

#include <string>
#include <string_view>

namespace ckit::profile {

/// Makes any text safe as the content of an HTML or SVG element, or as an attribute's value.
std::string escape(std::string_view text);

} // namespace ckit::profile
