// What a report says, apart from how it looks: the terminal and the page lay out the same sentences and tables.
#pragma once

#include "profile/compare.hpp"

namespace ckit::profile {

struct Grid {
    Strings header;        ///< may be empty
    std::string alignment; ///< 'l' or 'r' for each column
    std::vector<Strings> rows;
};

/// "simulated on gfx942: transpose.hip".
std::string headline(const Profile& profile);

/// The first `count` kernels, with their time, their work, or their resources, as the source allows.
Grid kernel_grid(const Profile& profile, std::size_t count);

Grid activity_grid(const Profile& profile, std::size_t count);

/// Resources, occupancy, metrics and roofline: a source, a label and a value each.
Grid fact_grid(const Profile& profile, const Kernel& kernel);

/// The `count` costliest lines or instructions, in their order.
Grid line_grid(const Profile& profile, const Kernel& kernel, std::size_t count);
Grid instruction_grid(const Profile& profile, const Kernel& kernel, std::size_t count);

/// The `count` longest stalls, by cause and line.
Grid stall_grid(const Kernel& kernel, std::size_t count);

/// The counters that are not 0, and the `wanted` ones in any case.
Grid counter_grid(const Kernel& kernel, const Strings& wanted = {});

/// The first `count` changes, and those of the stalls.
Grid change_grid(const KernelComparison& comparison, std::size_t count);

/// "lds-conflicts at transpose.hip:31 (simulated)".
std::string title_of(const Bottleneck& bottleneck);

/// What the layout gains and costs, and how its formula is meant.
Strings describe(const LayoutAdvice& advice);

std::string title_of(const KernelComparison& comparison);

/// The comparison's notices, and its kernels without a partner.
Strings remarks(const Comparison& comparison);

} // namespace ckit::profile
