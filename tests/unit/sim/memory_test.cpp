#include "machine.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace ckit::sim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::uint8_t> random_bytes(std::size_t count) {
    std::mt19937 random(count);
    std::vector<std::uint8_t> bytes(count);
    std::ranges::generate(bytes, std::ref(random));
    return bytes;
}

std::vector<std::uint32_t> counting(std::size_t count) {
    std::vector<std::uint32_t> values(count);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

Lanes times(unsigned step) {
    return lanes_of([step](unsigned lane) { return step * lane; });
}

std::uint32_t dword_at(std::span<const std::uint8_t> bytes, std::size_t at) {
    std::uint32_t value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    return value;
}

struct Width {
    unsigned bytes;
    const char* load;
    const char* store;
    const char* read; ///< of LDS
    const char* registers;
};

constexpr Width widths[] = {{1, "ubyte", "byte", "u8", "v4"},
                            {2, "ushort", "short", "u16", "v4"},
                            {4, "dword", "dword", "b32", "v4"},
                            {8, "dwordx2", "dwordx2", "b64", "v[4:5]"},
                            {12, "dwordx3", "dwordx3", "b96", "v[4:6]"},
                            {16, "dwordx4", "dwordx4", "b128", "v[4:7]"}};

// From global memory through every other family and back, so that a fault in any of them shows in the copy.
constexpr auto round_trip = R"(
    s_movk_i32 s2, 0x1000
    s_mov_b64 s[10:11], src_shared_base
    s_mov_b64 s[12:13], src_private_base
    buffer_load_{load} {r}, v0, s[0:3], 0 offen
    ds_write_b{bits} v0, {r} offset:32
    v_mov_b32 v4, 0
    ds_read_{read} {r}, v0 offset:32
    scratch_store_{store} off, {r}, off offset:20
    v_mov_b32 v4, 0
    v_mov_b32 v2, 20
    v_mov_b32 v3, s13
    flat_load_{load} {r}, v[2:3]
    v_mov_b32 v1, s11
    flat_store_{store} v[0:1], {r} offset:2048
    v_mov_b32 v4, 0
    ds_read_{read} {r}, v0 offset:2048
    v_mov_b32 v1, 0
    v_lshl_add_u64 v[2:3], s[8:9], 0, v[0:1]
    global_store_{store} v[2:3], {r}, off)";

TEST(Transfers, CopyEachWidthThroughEachFamily) {
    const std::vector<std::uint8_t> source = random_bytes(2048);
    for (const Width& width : widths) {
        for (const LaneMask exec : {all_lanes, LaneMask{0x8f00'ff00'1234'5670}}) {
            for (const unsigned shuffle : {0, 37}) {
                Machine machine;
                machine.lds.resize(4096);
                machine.scratch_bytes = 64;
                machine.upload(0, source);
                const auto copy = machine.upload(8, std::vector<std::uint8_t>(source.size()));
                machine.wave.set_pair(sreg::exec, exec);
                machine.v(0) = lanes_of([&](unsigned lane) { return 16 + (lane ^ shuffle) * width.bytes; });
                std::vector<std::uint8_t> expected(source.size());
                for_each_lane(exec, [&](unsigned lane) {
                    std::copy_n(&source[machine.v(0)[lane]], width.bytes, &expected[machine.v(0)[lane]]);
                });
                machine.run(fmt::format(round_trip, fmt::arg("load", width.load), fmt::arg("store", width.store),
                                        fmt::arg("read", width.read), fmt::arg("bits", 8 * width.bytes),
                                        fmt::arg("r", width.registers)));
                EXPECT_TRUE(std::ranges::equal(copy, expected)) << width.load << " " << exec << " " << shuffle;
                EXPECT_EQ(machine.v(4)[0] != 0, (exec & 1) != 0);
            }
        }
    }
}

TEST(Transfers, ExtendAndPlaceNarrowValues) {
    Machine machine;
    const auto memory = machine.upload<std::uint32_t>(0, {0x8281, 0});
    machine.v(4).fill(0xffffffff);
    machine.run(R"(
        global_load_sbyte v1, v0, s[0:1]
        global_load_sshort v2, v0, s[0:1]
        global_load_sbyte_d16 v3, v0, s[0:1] offset:1
        global_load_short_d16_hi v4, v0, s[0:1]
        global_store_byte_d16_hi v0, v4, s[0:1] offset:5)");
    EXPECT_EQ(machine.v(1)[9], 0xffffff81);
    EXPECT_EQ(machine.v(2)[9], 0xffff8281);
    EXPECT_EQ(machine.v(3)[9], 0x0000ff82U);
    EXPECT_EQ(machine.v(4)[9], 0x82810000);
    EXPECT_EQ(memory[1], 0x8100U);
}

// Narrow loads in a row share one gather, whose bytes must be the right ones and never old.
TEST(Transfers, ReadRowsAnElementAtATime) {
    for (int round = 0; round < 200; ++round) {
        std::mt19937 random(round);
        Machine machine;
        std::vector<std::uint8_t> expected = random_bytes(64 * 48 + random() % 4);
        machine.upload(0, expected);
        machine.s(2) = expected.size();
        machine.v(0) = times(48);
        machine.v(1) = times(round % 2 == 0 ? 48 : 47);
        machine.v(2) = lanes_of([&](unsigned) { return random(); });
        std::string assembly;
        std::vector<Lanes> loaded;
        while (loaded.size() < 12) {
            const unsigned address = random() % 8 == 0 ? 1 : 0;
            const unsigned offset = 22 + random() % 25;
            const auto place = [&](unsigned lane) { return machine.v(address)[lane] + offset; };
            if (random() % 6 == 0) {
                assembly += fmt::format("global_store_byte v{}, v2, s[0:1] offset:{}\n", address, offset);
                for_each_lane(all_lanes, [&](unsigned lane) { expected[place(lane)] = machine.v(2)[lane]; });
                continue;
            }
            const bool is_short = random() % 2 == 0;
            assembly += fmt::format("buffer_load_{} v{}, v{}, s[0:3], 0 offen offset:{}\n",
                                    is_short ? "ushort" : "ubyte", 10 + loaded.size(), address, offset);
            loaded.push_back(lanes_of([&](unsigned lane) {
                return expected[place(lane)] | (is_short ? expected[place(lane) + 1] << 8 : 0);
            }));
        }
        machine.run(assembly);
        ASSERT_TRUE(std::ranges::equal(loaded, std::span(machine.vector).subspan(10, loaded.size()))) << assembly;
    }
}

TEST(Transfers, ReadARowAnewInEachTurnOfALoop) {
    Machine machine;
    machine.upload(0, std::vector<std::uint8_t>(64 * 32, 1));
    machine.v(0) = times(32);
    machine.v(1).fill(9);
    // The second time round, the first load has too few lanes to renew what the second would take from it.
    machine.run(R"(
        s_mov_b64 s[4:5], -1
 again: s_mov_b64 exec, s[4:5]
        global_load_ubyte v2, v0, s[0:1]
        s_mov_b64 exec, s[6:7]
        global_load_ubyte v3, v0, s[0:1] offset:1
        s_mov_b64 exec, -1
        global_store_byte v0, v1, s[0:1] offset:1
        s_mov_b64 s[6:7], -1
        s_and_b64 s[8:9], s[4:5], 2
        s_mov_b64 s[4:5], 1
        s_cbranch_scc1 again)");
    EXPECT_EQ(machine.v(3), machine.v(1));
}

TEST(Buffers, CheckEachDwordAndCountTheScalarOffset) {
    Machine machine;
    const auto memory = machine.upload(0, counting(11));
    machine.s(2) = 44;
    machine.v(0) = lanes_of([](unsigned lane) { return lane == 5 ? 0x8000'0000 : 16 * lane; });
    std::ranges::fill(std::span(machine.vector).subspan(4, 4), times(1));
    machine.run("buffer_load_dwordx4 v[4:7], v0, s[0:3], 4 offen\n buffer_store_dwordx4 v[4:7], v0, s[0:3], 0 offen");
    EXPECT_THAT((std::array{machine.v(7)[1], machine.v(5)[2], machine.v(6)[2], machine.v(4)[3], machine.v(4)[5]}),
                testing::ElementsAre(9, 11, 0, 0, 0));
    EXPECT_THAT(std::vector(memory.begin(), memory.end()), testing::ElementsAre(2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0));
}

TEST(Buffers, CheckTheIndexOfAStructuredOne) {
    Machine machine;
    machine.upload(0, counting(6));
    machine.s(1) |= 8 << 16;
    machine.s(2) = 3;
    machine.v(0) = times(1);
    machine.run("buffer_load_dword v1, v0, s[0:3], 0 idxen offset:4");
    EXPECT_EQ(machine.v(1), lanes_of([](unsigned lane) { return lane < 3 ? 2 * lane + 2 : 0; }));
}

TEST(Buffers, LoadDirectToLdsWithZerosOutOfRange) {
    Machine machine(gpu::Arch::gfx950);
    machine.lds.assign(4096, 0xff);
    machine.upload(0, counting(300));
    machine.s(2) = 12;
    machine.v(0) = times(4);
    machine.v(1) = times(16);
    machine.run(R"(
        s_mov_b32 m0, 16
        buffer_load_dword v0, s[0:3], 0 offen offset:4 lds
        s_mov_b32 m0, 1024
        global_load_lds_dwordx4 v1, s[0:1])");
    EXPECT_THAT((std::array{dword_at(machine.lds, 16), dword_at(machine.lds, 20), dword_at(machine.lds, 24),
                            dword_at(machine.lds, 28), dword_at(machine.lds, 2044)}),
                testing::ElementsAre(0xffffffff, 2, 3, 0, 256));
}

TEST(Scratch, IsReachedThroughABufferOnGfx90a) {
    Machine machine(gpu::Arch::gfx90a);
    machine.scratch_bytes = 32;
    machine.s(1) = scratch_descriptor_word;
    machine.s(32) = 16 * lane_count;
    machine.v(0) = times(3);
    machine.v(1).fill(20);
    machine.run("buffer_store_dword v0, off, s[0:3], s32 offset:4\n buffer_load_dword v2, v1, s[0:3], 0 offen");
    EXPECT_EQ(machine.v(2), times(3));
    EXPECT_THAT([&] { machine.run("buffer_load_dword v2, v1, s[0:3], s32 offen"); },
                ThrowsMessage<Fault>(HasSubstr("at byte 36 of its 32 of scratch")));
}

TEST(Atomics, ApplyInTheOrderOfLanes) {
    Machine machine;
    machine.lds.resize(16);
    const auto memory = machine.upload<std::uint32_t>(0, {5, 0, 0xffffffff, 0, 0, 0});
    machine.s(2) = 24;
    machine.v(1) = times(1);
    machine.v(2) = lanes_of([](unsigned lane) { return lane + 1; });
    machine.v(3) = times(1);
    machine.run(R"(
        global_atomic_add v10, v0, v1, s[0:1] sc0
        global_atomic_cmpswap v11, v0, v[2:3], s[0:1] offset:4 sc0
        v_mov_b64 v[4:5], 1
        buffer_atomic_add_x2 v[4:5], off, s[0:3], 0 offset:8 sc0
        v_mov_b32 v6, 0.5
        global_atomic_add_f32 v0, v6, s[0:1] offset:16
        v_mov_b32 v6, 0x40003c00
        global_atomic_pk_add_f16 v0, v6, s[0:1] offset:20
        ds_cmpst_rtn_b32 v12, v0, v3, v2
        ds_max_i32 v0, v1 offset:4)");
    EXPECT_EQ(machine.v(10)[4], 11U);
    EXPECT_EQ(machine.v(11), times(1));
    EXPECT_EQ(machine.v(12), times(1));
    EXPECT_EQ(machine.v(5)[1], 1U);
    EXPECT_THAT(std::vector(memory.begin(), memory.end()),
                testing::ElementsAre(2021, 64, 63, 1, 0x42000000, 0x58005400));
    EXPECT_EQ(dword_at(machine.lds, 4), 63U);
}

TEST(Lds, ReadsAndWritesPairs) {
    Machine machine;
    machine.lds.resize(2048);
    machine.v(0) = times(4);
    machine.v(2) = times(5);
    machine.v(3) = times(7);
    machine.run("ds_write2st64_b32 v0, v2, v3 offset0:1 offset1:2\n ds_read2_b32 v[0:1], v0 offset0:128 offset1:64");
    EXPECT_EQ(machine.v(0), times(7));
    EXPECT_EQ(machine.v(1), times(5));
}

TEST(Lds, ReadsZeroOutsideItsAllocation) {
    Machine machine;
    machine.lds.assign(512, 1);
    machine.v(0) = lanes_of([](unsigned lane) { return 512 * lane - 4; });
    machine.run("ds_write_b32 v0, v0 offset:8\n ds_read_b32 v1, v0 offset:4");
    EXPECT_EQ(machine.v(1), lanes_of([](unsigned lane) { return lane == 0 ? 0x01010101 : 0; }));
}

TEST(Lds, ExchangesBetweenLanes) {
    Machine machine;
    machine.v(0) = lanes_of([](unsigned lane) { return 4 * (lane + 1); });
    machine.v(1) = lanes_of([](unsigned lane) { return 100 + lane; });
    machine.wave.set_pair(sreg::exec, all_lanes - 8);
    machine.run(R"(
        ds_bpermute_b32 v2, v0, v1
        ds_permute_b32 v3, v0, v1 offset:4
        ds_swizzle_b32 v4, v1 offset:swizzle(SWAP, 16)
        ds_swizzle_b32 v5, v1 offset:swizzle(QUAD_PERM, 2, 2, 0, 1)
        ds_swizzle_b32 v6, v1 offset:0xc020
        ds_swizzle_b32 v7, v1 offset:0xe000)");
    EXPECT_THAT((std::array{machine.v(2)[1], machine.v(2)[2], machine.v(2)[63]}), testing::ElementsAre(102, 0, 100));
    EXPECT_THAT((std::array{machine.v(3)[0], machine.v(3)[5], machine.v(3)[6]}), testing::ElementsAre(162, 0, 104));
    EXPECT_THAT((std::array{machine.v(4)[33], machine.v(5)[41], machine.v(6)[63], machine.v(7)[1]}),
                testing::ElementsAre(149, 142, 132, 116));
}

// Sixteen lanes read a matrix of 16 columns by rows, and lane L gets its column L.
TEST(Lds, TransposesAsItReads) {
    for (const unsigned bits : {16, 8, 6, 4}) {
        const unsigned bytes = bits == 6 ? 12 : 8;
        Machine machine(gpu::Arch::gfx950);
        machine.lds = random_bytes(bytes * lane_count);
        machine.v(0) = times(bytes);
        machine.run(fmt::format("ds_read_b{}_tr_b{} v[0:{}], v0", 8 * bytes, bits, bytes / 4 - 1));
        for (unsigned lane = 0; lane < lane_count; ++lane) {
            for (unsigned bit = 0; bit < 8 * bytes; ++bit) {
                const unsigned from = lane / 16 * 128 * bytes + (bit / bits * 16 + lane % 16) * bits + bit % bits;
                ASSERT_EQ(machine.v(bit / 32)[lane] >> bit % 32 & 1, machine.lds[from / 8] >> from % 8 & 1U) << bits;
            }
        }
    }
}

TEST(Bounds, AreCheckedToTheByte) {
    Machine machine;
    const auto memory = machine.upload(0, std::vector<std::uint8_t>(254));
    machine.v(0) = times(4);
    const auto fails_with = [&](const char* assembly, const char* text) {
        EXPECT_THAT([&] { machine.run(assembly); }, ThrowsMessage<Fault>(HasSubstr(text)));
    };
    machine.run("global_load_ushort v1, v0, s[0:1]");
    fails_with("global_load_dword v1, v0, s[0:1]", "running 2 bytes over the end of allocation 1 (254 bytes at");
    fails_with("global_store_byte v0, v1, s[0:1] offset:-8", "8 bytes before allocation 1");
    fails_with("global_store_byte v0, v1, s[0:1] offset:8", "lane 62 writes 1 byte at");
    fails_with("s_mov_b64 exec, 1\n global_atomic_add v0, v1, s[0:1] offset:2", "not aligned");
    machine.device.release(reinterpret_cast<std::uint64_t>(memory.data()));
    fails_with("global_load_ubyte v1, v0, s[0:1]", "which was freed");
}

TEST(Bounds, LetLanesUseDifferentAllocations) {
    Machine machine;
    const auto first = reinterpret_cast<std::uint64_t>(machine.upload<int>(0, {1}).data());
    int on_the_stack = 2;
    ASSERT_TRUE(machine.device.attach(&on_the_stack, sizeof on_the_stack));
    EXPECT_FALSE(machine.device.attach(&on_the_stack, 1));
    const auto address = [&](unsigned lane) {
        return lane % 2 == 0 ? first : reinterpret_cast<std::uint64_t>(&on_the_stack);
    };
    machine.v(0) = lanes_of(address);
    machine.v(1) = lanes_of([&](unsigned lane) { return address(lane) >> 32; });
    machine.run("global_load_dword v0, v[0:1], off");
    EXPECT_EQ(machine.v(0), lanes_of([](unsigned lane) { return 1 + lane % 2; }));
}

} // namespace
} // namespace ckit::sim
