// Which GPU targets a checkout can be built for, so that another is refused before any compile.
#pragma once

#include "support/text.hpp"
#include "workspace/checkout.hpp"

namespace ckit::workspace {

/// Sorted, and empty for a project that states no such list.
Strings known_gpu_targets(const Checkout& checkout);

/// Throws a usage Error that lists the known targets if `gpu` is not one. Features such as ":xnack+" are ignored, and
/// `gpu` may be a list with semicolons.
void require_known_gpu_target(const Checkout& checkout, std::string_view gpu);

} // namespace ckit::workspace
