// Vector ALU instructions whose result depends on the lane: DPP, lane reads and writes, swaps, and compares.
#include "machine.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace ckit::sim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::uint32_t old = 999;

/// v0 is `old`, v1 is the lane's number and v2 is 100 more.
class Lanewise : public testing::Test {
protected:
    void run(const std::string& assembly, LaneMask exec = all_lanes) {
        machine.v(0).fill(old);
        machine.v(1) = lanes_of([](unsigned lane) { return lane; });
        machine.v(2) = lanes_of([](unsigned lane) { return 100 + lane; });
        machine.wave.set_pair(sreg::exec, exec);
        machine.run(assembly);
    }

    std::vector<std::uint32_t> at(unsigned number, std::initializer_list<unsigned> lanes) {
        std::vector<std::uint32_t> values;
        for (const unsigned lane : lanes) {
            values.push_back(machine.v(number)[lane]);
        }
        return values;
    }

    using Values = std::vector<std::uint32_t>;
    Machine machine{gpu::Arch::gfx950};
};

TEST_F(Lanewise, DppReadsTheLaneThatItsControlNames) {
    const std::pair<const char*, Values> controls[] = {
        {"quad_perm:[3,0,0,1]", {3, 0, 13, 19, 29, 35, 61}},
        {"row_shl:2", {2, 3, old, 18, old, 34, old}},
        {"row_shr:1", {old, 0, 14, old, 30, old, 62}},
        {"row_ror:3", {13, 14, 12, 29, 28, 45, 60}},
        {"wave_shl:1", {1, 2, 16, 17, 32, 33, old}},
        {"wave_rol:1", {1, 2, 16, 17, 32, 33, 0}},
        {"wave_shr:1", {old, 0, 14, 15, 30, 31, 62}},
        {"wave_ror:1", {63, 0, 14, 15, 30, 31, 62}},
        {"row_mirror", {15, 14, 0, 31, 16, 47, 48}},
        {"row_half_mirror", {7, 6, 8, 23, 24, 39, 56}},
        {"row_bcast:15", {0, 1, 15, 15, 15, 31, 47}},
        {"row_bcast:31", {0, 1, 15, 16, 31, 31, 31}},
        {"row_newbcast:5", {5, 5, 5, 21, 21, 37, 53}},
        {"row_shr:1 bound_ctrl:1", {0, 0, 14, 0, 30, 0, 62}},
        {"row_mirror row_mask:0x3 bank_mask:0x8", {old, old, 0, old, 16, old, old}},
    };
    for (const auto& [control, expected] : controls) {
        run(fmt::format("v_mov_b32_dpp v0, v1 {}", control));
        EXPECT_EQ(at(0, {0, 1, 15, 16, 31, 32, 63}), expected) << control;
    }
}

TEST_F(Lanewise, DppTreatsAnInactiveSourceAsOutOfRange) {
    run("v_add_u32_dpp v0, v2, v1 row_shr:1", ~LaneMask{4});
    EXPECT_EQ(at(0, {1, 2, 3, 4}), (Values{101, old, old, 107}));
    run("v_add_u32_dpp v0, v2, v1 row_shr:1 bound_ctrl:1", ~LaneMask{4});
    EXPECT_EQ(at(0, {1, 2, 3, 4}), (Values{101, old, 3, 107}));
}

TEST_F(Lanewise, DppMovesOnlyTheFirstSourceAndKeepsItsModifiers) {
    run("v_cvt_f32_u32 v1, v1\n v_mul_f32_dpp v1, -v1, v1 row_mirror\n v_cvt_i32_f32 v0, v1");
    EXPECT_EQ(at(0, {1, 5}), (Values{-14U, -50U}));
    run("v_mov_b32 v3, v1\n v_mov_b64_dpp v[0:1], v[2:3] row_newbcast:2");
    EXPECT_EQ(at(0, {0, 20}), (Values{102, 118}));
    EXPECT_EQ(at(1, {0, 20}), (Values{2, 18}));
}

TEST_F(Lanewise, ReadsAndWritesOfOneLaneIgnoreExec) {
    run("s_mov_b32 s4, 69\n v_readlane_b32 s5, v2, s4\n v_writelane_b32 v0, s5, 7\n v_readfirstlane_b32 s6, v2", 0);
    EXPECT_EQ(at(0, {6, 7}), (Values{old, 105}));
    EXPECT_EQ(machine.s(6), 100);
    run("v_readfirstlane_b32 s6, v2", LaneMask{3} << 40);
    EXPECT_EQ(machine.s(6), 140);
}

TEST_F(Lanewise, MbcntCountsLowerLanes) {
    run("v_mbcnt_lo_u32_b32 v0, 6, 10\n v_mbcnt_hi_u32_b32 v0, -1, v0");
    EXPECT_EQ(at(0, {0, 1, 2, 3, 32, 33, 63}), (Values{10, 10, 11, 12, 12, 13, 43}));
}

TEST_F(Lanewise, PermlaneSwapsOddGroupsWithEvenOnes) {
    run("v_permlane16_swap_b32 v1, v2");
    EXPECT_EQ(at(1, {1, 17, 33, 49}), (Values{1, 101, 33, 133}));
    EXPECT_EQ(at(2, {1, 17, 33, 49}), (Values{17, 117, 49, 149}));
    run("v_permlane32_swap_b32 v1, v2");
    EXPECT_EQ(at(1, {1, 17, 33, 49}), (Values{1, 17, 101, 117}));
    EXPECT_EQ(at(2, {1, 17, 33, 49}), (Values{33, 49, 133, 149}));
}

TEST_F(Lanewise, MasksHaveZerosForInactiveLanesAndCmpxAlsoWritesExec) {
    run("s_mov_b64 vcc, -1\n v_add_co_u32 v0, vcc, -1, v1\n v_cmpx_gt_u32 s[4:5], 6, v1", 0xf1);
    EXPECT_EQ(machine.wave.vcc(), 0xf0);
    EXPECT_EQ(machine.wave.pair(4), 0x31);
    EXPECT_EQ(machine.wave.exec(), 0x31);
}

/// Lanes 0 to 3 are less, equal, greater and, for floats, unordered. The sign bit is set in the lesser value of
/// signed types and in the greater value of unsigned ones.
TEST_F(Lanewise, EveryCompareHoldsForItsOutcomes) {
    struct Type {
        const char* name;
        std::uint64_t lesser, greater, nan;
    };
    const Type types[] = {{"u16", 0x10001, 0x8000, 0},
                          {"i16", 0x18000, 1, 0},
                          {"u32", 1, 1U << 31, 0},
                          {"i32", 1U << 31, 1, 0},
                          {"u64", 1, 1ULL << 63, 0},
                          {"i64", 1ULL << 63, 1, 0},
                          {"f16", 0xc000, 0xbc00, 0x7e00},
                          {"f32", 0xc000'0000, 0xbf80'0000, 0x7fc0'0000},
                          {"f64", 0xcULL << 60, 0xbULL << 60, ~0ULL}};
    using Conditions = std::vector<std::pair<const char*, LaneMask>>;
    const Conditions of_integers{{"f", 0},      {"lt", 0b001}, {"eq", 0b010}, {"le", 0b011},
                                 {"gt", 0b100}, {"ne", 0b101}, {"ge", 0b110}, {"t", 0b111}};
    const Conditions of_floats{{"f", 0},        {"lt", 0b0001},  {"eq", 0b0010},  {"le", 0b0011},
                               {"gt", 0b0100},  {"lg", 0b0101},  {"ge", 0b0110},  {"o", 0b0111},
                               {"u", 0b1000},   {"nge", 0b1001}, {"nlg", 0b1010}, {"ngt", 0b1011},
                               {"nle", 0b1100}, {"neq", 0b1101}, {"nlt", 0b1110}, {"tru", 0b1111}};
    for (const Type& type : types) {
        const std::array<std::uint64_t, 4> left{type.lesser, type.lesser, type.greater, type.nan};
        const std::array<std::uint64_t, 4> right{type.greater, type.lesser, type.lesser, type.lesser};
        for (unsigned dword = 0; dword < 2; ++dword) {
            machine.v(4 + dword) = lanes_of([&](unsigned lane) { return left[lane % 4] >> (32 * dword); });
            machine.v(6 + dword) = lanes_of([&](unsigned lane) { return right[lane % 4] >> (32 * dword); });
        }
        const char* operands = type.name[1] == '6' ? "v[4:5], v[6:7]" : "v4, v6";
        for (const auto& [condition, holds] : type.nan != 0 ? of_floats : of_integers) {
            run(fmt::format("v_cmp_{0}_{1} s[4:5], {2}\n v_cmpx_{0}_{1} vcc, {2}", condition, type.name, operands),
                type.nan != 0 ? 0b1111 : 0b111);
            EXPECT_EQ(machine.wave.pair(4), holds) << condition << " " << type.name;
            EXPECT_EQ(machine.wave.exec(), holds) << condition << " " << type.name;
        }
    }
}

TEST_F(Lanewise, EveryClassHasItsBit) {
    const std::array<std::uint32_t, 10> in_order{0x7f80'0001, 0xffc0'0000, 0xff80'0000, 0x8080'0000, 0x807f'ffff,
                                                 0x8000'0000, 0,           1,           0x7f7f'ffff, 0x7f80'0000};
    machine.v(4) = lanes_of([&](unsigned lane) { return in_order[lane % 10]; });
    for (unsigned bit = 0; bit < 10; ++bit) {
        run(fmt::format("v_mov_b32 v5, {}\n v_cmpx_class_f32 vcc, v4, v5", 1 << bit), 0x3ff);
        EXPECT_EQ(machine.wave.exec(), 1U << bit);
    }
}

TEST_F(Lanewise, AFormThatTheGuidesDoNotDefineStopsTheRun) {
    EXPECT_THAT([&] { run("v_dot2c_f32_f16_dpp v0, -v1, v2 row_mirror"); },
                ThrowsMessage<Fault>(HasSubstr("this form of v_dot2c_f32_f16")));
}

} // namespace
} // namespace ckit::sim
