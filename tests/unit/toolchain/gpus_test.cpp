#include "toolchain/gpus.hpp"

#include <gtest/gtest.h>

namespace ckit::toolchain {
namespace {

constexpr auto laptop = R"(ROCk module is loaded
*******
Agent 1
*******
  Name:                    Some CPU
  Compute Unit:            96
*******
Agent 2
*******
  Name:                    gfx1036
  Compute Unit:            2
  Memory Properties:       APU
*******
Agent 3
*******
  Name:                    gfx942
  Marketing Name:          Some Card
  Compute Unit:            304
  ISA Info:
      Name:                    amdgcn-amd-amdhsa--gfx9-4-generic:sramecc+:xnack-
)";

TEST(Rocminfo, PutsTheCardBeforeAnIntegratedGpu) {
    for (const auto& text : {std::string(laptop), "\xef\xbb\xbf" + replace_all(laptop, "\n", "\x1b[0m\r\n")}) {
        const auto agents = parse_rocminfo(text);
        ASSERT_EQ(agents.size(), 2U);
        EXPECT_EQ(agents[0].target, "gfx942");
        EXPECT_EQ(agents[0].product, "Some Card");
        EXPECT_TRUE(agents[1].integrated);
    }
}

TEST(Rocminfo, ReadsRealOutput) {
    const Path folder = "../shared/data/rocminfo";
    if (!fs::exists(folder)) {
        GTEST_SKIP() << "../shared/data is absent";
    }
    const auto node = parse_rocminfo(read_file(folder / "mi300x-x4-gfx942.txt"));
    ASSERT_EQ(node.size(), 4U);
    EXPECT_EQ(node[0].target, "gfx942");
    EXPECT_EQ(parse_rocminfo(read_file(folder / "rx7800xt-gfx1101.txt")).at(0).target, "gfx1101");
    EXPECT_EQ(parse_rocminfo(read_file(folder / "doc-mi300x-gfx941.txt")).at(0).target, "gfx941");
}

} // namespace
} // namespace ckit::toolchain
