// Before and after. Totals are compared per dispatch, so that a changed number of repeats does not pass for a gain.
#pragma once

#include "profile/profile.hpp"

namespace ckit::profile {

struct Change {
    std::string name; ///< "time", a metric's label, a resource or a counter
    std::string unit;
    double before = 0;
    double after = 0;
};
CKIT_DECLARE_JSON(Change);

/// "-57.1%", or "new" after a 0.
std::string relative_change(const Change& change);

struct KernelComparison {
    std::string before; ///< short names
    std::string after;
    std::vector<Change> changes; ///< time, metrics and resources, then counters by how much they changed
    std::size_t notable = 0;     ///< of the first changes; the rest are too small to matter
    std::vector<Change> stalls;  ///< modelled shares by cause, where they moved by two points
    std::size_t unchanged = 0;
    std::optional<std::string> verdict; ///< as `modelled_verdict` gives it; nothing without comparable times
};
CKIT_DECLARE_JSON(KernelComparison);

struct Comparison {
    Source before = Source::measured;
    Source after = Source::measured;
    std::vector<KernelComparison> kernels;
    Strings only_before;
    Strings only_after;
    Strings notices;
    std::optional<std::string>
        verdict; ///< on one dispatch of each kernel, where all have a partner and a modelled time
};
CKIT_DECLARE_JSON(Comparison);

inline constexpr auto too_close = "too close to call";

/// "faster", "slower", or `too_close` for a change that the model's error could explain.
std::string modelled_verdict(double before, double after, const std::optional<KnownError>& error);

/// Pairs kernels by their full names, then by the name without its template arguments where that leaves no doubt, and
/// last the one that is left on each side.
Comparison compare(const Profile& before, const Profile& after);

} // namespace ckit::profile
