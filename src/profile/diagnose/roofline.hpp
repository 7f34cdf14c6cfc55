#pragma once

#include "profile/diagnose/metrics.hpp"

namespace ckit::profile {

/// Nothing without a known GPU, the bytes moved, and the counters of both vector and matrix operations.
std::optional<Roofline> roofline_of(const Kernel& kernel, Source source, const Machine& machine);

} // namespace ckit::profile
