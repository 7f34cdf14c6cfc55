#include "demo/transpose.hpp"

#include <gtest/gtest.h>

namespace {

TEST(Transpose, Plain) {
    EXPECT_TRUE(demo::transpose_is_right<demo::PlainLayout>(128, 96));
}

TEST(Transpose, Xor) {
    EXPECT_TRUE(demo::transpose_is_right<demo::XorLayout>(128, 96));
}

TEST(Transpose, ConflictFree) {
    EXPECT_TRUE(demo::transpose_is_right<demo::ConflictFreeLayout>(128, 96));
}

} // namespace
