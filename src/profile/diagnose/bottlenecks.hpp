#pragma once

#include "profile/diagnose/metrics.hpp"

namespace ckit::profile {

/// What holds the kernel back, the gravest first. It needs the kernel's lines, metrics, roofline and occupancy.
std::vector<Bottleneck> find_bottlenecks(const Kernel& kernel, const Counters& of_no_line, Source source,
                                         const Machine& machine);

} // namespace ckit::profile
