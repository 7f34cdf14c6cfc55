#include "gpu/names.hpp"

#include "support/error.hpp"

#include <gtest/gtest.h>

namespace ckit::gpu {
namespace {

TEST(Target, IsTakenAsUsersTypeIt) {
    EXPECT_EQ(normalise_target(" GFX942:xnack- "), "gfx942:xnack-");
    EXPECT_EQ(normalise_target("MI355X"), "gfx950");
    EXPECT_THROW(normalise_target("gfx942; rm"), Error);
}

TEST(Target, IsToldFromItsNamesInProse) {
    EXPECT_EQ(target_meant_by("cdna3"), "gfx942");
    EXPECT_EQ(target_meant_by("mi355x"), "gfx950");
    EXPECT_EQ(target_meant_by("h100"), "h100");
    EXPECT_EQ(list_of_targets("or"), "gfx90a, gfx942 or gfx950");
}

} // namespace
} // namespace ckit::gpu
