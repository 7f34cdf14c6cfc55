#pragma once

#include "support/json.hpp"

#include <vector>

namespace ckit::workflow {

/// Six samples are the fewest whose range holds the median with 95% confidence.
inline constexpr int fewest_samples = 6;

/// A median with its 95% confidence interval, from the order of the samples alone: GPU times are not normal.
struct Estimate {
    double median = 0;
    double low = 0;
    double high = 0;
    std::vector<double> samples;

    bool is_apart_from(const Estimate& other) const { return high < other.low || other.high < low; }
};
CKIT_DECLARE_JSON(Estimate);

Estimate estimate(std::vector<double> samples);

} // namespace ckit::workflow
