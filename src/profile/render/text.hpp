#pragma once

#include "profile/compare.hpp"

namespace ckit::profile {

/// How much a report shows.
struct Detail {
    std::size_t kernels = 5; ///< that are told in full; the ranking has four times as many
    std::size_t lines = 8;
    std::size_t instructions = 0;    ///< the costliest few stand in where there are no lines
    std::optional<Strings> counters; ///< lists every counter that is not 0, and these in any case
};

std::string to_text(const Profile& profile, const Detail& detail = {});
std::string to_text(const Comparison& comparison, const Detail& detail = {});

} // namespace ckit::profile
