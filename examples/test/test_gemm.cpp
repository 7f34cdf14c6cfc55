#include "demo/gemm.hpp"

#include <gtest/gtest.h>

namespace {

bool gemm_is_right(int m, int n, int k) {
    const demo::Gemm gemm(m, n, k);
    gemm.launch();
    return gemm.verify();
}

TEST(Gemm, SmallM) {
    EXPECT_TRUE(gemm_is_right(128, 384, 64));
}

TEST(Gemm, LongK) {
    EXPECT_TRUE(gemm_is_right(128, 128, 1024));
}

} // namespace
