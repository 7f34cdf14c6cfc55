#include "workflow/statistics.hpp"

#include <gtest/gtest.h>

#include <numeric>

namespace ckit::workflow {
namespace {

Estimate of_ranks(std::size_t count) {
    std::vector<double> ranks(count);
    std::iota(ranks.rbegin(), ranks.rend(), 1);
    return estimate(ranks);
}

TEST(Estimate, HasTheRanksOfTheSignTest) {
    EXPECT_EQ(std::pair(of_ranks(6).low, of_ranks(6).high), std::pair(1.0, 6.0));
    EXPECT_EQ(std::pair(of_ranks(11).low, of_ranks(11).high), std::pair(2.0, 10.0));
    EXPECT_EQ(std::pair(of_ranks(100).low, of_ranks(100).high), std::pair(40.0, 61.0));
    EXPECT_EQ(of_ranks(6).median, 3.5);
}

} // namespace
} // namespace ckit::workflow
