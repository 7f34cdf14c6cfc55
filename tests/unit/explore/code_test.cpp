#include "explore/code/trace.hpp"

#include <gmock/gmock.h>

namespace ckit::explore {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// An instruction's address is its index, and a branch's operand is its target's.
report::Listing listing_of(const Strings& texts) {
    report::Listing listing;
    for (const std::string& text : texts) {
        listing.instructions.push_back({listing.instructions.size(), 1, text});
        if (contains(text, "branch")) {
            listing.instructions.back().branch_target = *parse_integer(split(text)[1]);
        }
    }
    return listing;
}

TEST(HotLoop, AJumpBackFromAColdBlockIsNoLoop) {
    EXPECT_THAT(find_hot_loop(listing_of({"s_cbranch_scc1 3", "v_mfma", "s_endpgm", "v_mov", "s_branch 1"})),
                IsEmpty());
    EXPECT_THAT(find_hot_loop({}), IsEmpty());
}

TEST(HotLoop, IsTheInnerLoopThatMultiplies) {
    const auto listing = listing_of({"v_mov", "v_mfma", "s_cbranch_scc1 1", "v_mfma", "v_mfma", "v_add", "v_add",
                                     "v_add", "s_cbranch_scc1 5", "s_cbranch_scc1 0", "s_endpgm"});
    EXPECT_THAT(find_hot_loop(listing), ElementsAre(1, 2));
}

TEST(Kinds, LaneMovesAreSpillsOnlyWhereTheKernelSpills) {
    const report::Instruction move{.text = "v_writelane_b32 v1, s2, 0"};
    EXPECT_EQ(kind_of(move, {}), Kind::vector);
    EXPECT_EQ(kind_of(move, {.sgpr_spills = 1}), Kind::spill);
}

TEST(Trace, DropsLoopHelpersAndNamesTheLayers) {
    report::Listing listing = listing_of({"v_mfma_f32_32x32x8_f16"});
    listing.frames = {{"operator()", "/x/gemm/warp/warp_gemm_impl.hpp", 4},
                      {"operator()<1>", "/x/gemm/block/block_gemm_v1.hpp", 30},
                      {"operator()", "/x/core/utility/functional.hpp", 5},
                      {"run<int>", "/x/gemm/block/block_gemm_v1.hpp", 20},
                      {"entry(int)", "/x/main.hip", 1}};
    listing.instructions[0].frames = {0, 1, 2, 3, 4};
    Sources sources([](std::string_view path) { return std::string(path); });
    const Trace trace = trace_calls(analyse(listing), sources);
    Strings chain;
    for (const auto* level = &trace.calls; !level->empty(); level = &level->front().calls) {
        chain.push_back(level->front().layer + ":" + std::to_string(level->front().line));
    }
    EXPECT_THAT(chain, ElementsAre("kernel:1", "block GEMM:30", "warp GEMM:4", "instruction:0"));
}

} // namespace
} // namespace ckit::explore
