#include "workflow/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace ckit::workflow {

CKIT_DEFINE_JSON(Estimate, median, low, high, samples)

Estimate estimate(std::vector<double> samples) {
    auto sorted = samples;
    std::ranges::sort(sorted);
    const auto count = sorted.size();
    const auto n = static_cast<double>(count);

    // The number of samples below the true median is binomial. Leave out as many at each end as 2.5% allows.
    const auto chance_of = [&](double below) {
        return std::exp(std::lgamma(n + 1) - std::lgamma(below + 1) - std::lgamma(n - below + 1) - n * std::log(2.0));
    };
    std::size_t left_out = 0;
    for (double tail = chance_of(0); (tail += chance_of(static_cast<double>(left_out + 1))) <= 0.025;) {
        ++left_out;
    }
    return {(sorted.at((count - 1) / 2) + sorted[count / 2]) / 2, sorted[left_out], sorted[count - 1 - left_out],
            std::move(samples)};
}

} // namespace ckit::workflow
