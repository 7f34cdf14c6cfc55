#include "support/lexical.hpp"

#include <gtest/gtest.h>

namespace ckit {
namespace {

TEST(Lexical, NormalPathsEndInAName) {
    EXPECT_EQ(normal("/a/./b/../c/").native(), "/a/c");
    EXPECT_EQ(normal("/").native(), "/");
    EXPECT_EQ(normal("docs/../..").native(), "..");
}

TEST(Lexical, AFolderHoldsOnlyWholeNames) {
    EXPECT_EQ(path_below("/a/b/c", "/a"), Path("b/c"));
    EXPECT_EQ(path_below("/ab", "/a"), std::nullopt);
    EXPECT_TRUE(is_within("/a", "/a"));
    EXPECT_FALSE(is_within("/ab", "/a"));
}

TEST(Lexical, TellsSourcesFromHeaders) {
    EXPECT_TRUE(is_translation_unit("a/gemm.cxx"));
    EXPECT_FALSE(is_translation_unit("gemm.inc"));
    EXPECT_TRUE(is_cpp_file("gemm.inc"));
    EXPECT_FALSE(is_cpp_file("config.h.in"));
}

} // namespace
} // namespace ckit
