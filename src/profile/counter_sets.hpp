// Which hardware counters to ask rocprofv3 for, and in which runs.
#pragma once

#include "gpu/arch.hpp"

namespace ckit::profile {

/// Expands the sets "lds", "cache", "mix", "roofline", "all" and "none", and keeps counters' own names. A word may hold
/// several, between commas or spaces. Throws a usage Error for a word that is neither. `arch` is nothing for a GPU
/// that ckit does not know, whose counters must then be named.
Strings expand_counters(const Strings& words, std::optional<gpu::Arch> arch);

/// As few passes as fit: each hardware block counts only a few events at once. A derived metric gets a pass of its
/// own, because only rocprofv3 knows what it takes.
std::vector<Strings> split_into_passes(const Strings& counters);

} // namespace ckit::profile
