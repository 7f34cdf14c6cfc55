#pragma once

#include "workspace/checkout.hpp"

namespace ckit::workspace {

/// The checkout with a CK around the first of `folders` that has one, or else at CK_DIR. A relative CK_DIR starts at
/// the first folder.
std::optional<Checkout> find_ck(std::vector<Path> folders);

} // namespace ckit::workspace
