#include "machine.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace ckit::sim {
namespace {

TEST(Scheduler, HoldsWavesAtABarrierThatEndedWavesDoNotCount) {
    Machine machine;
    machine.waves = 4;
    machine.lds.resize(4);
    machine.run(R"(
        s_cmp_eq_u32 s101, 3
        s_cbranch_scc1 done
        s_mul_i32 s0, s101, 10000
  slow: s_sub_u32 s0, s0, 1
        s_cbranch_scc0 slow
        v_mov_b32 v1, 1
        ds_add_u32 v0, v1
        s_barrier
        ds_read_b32 v2, v0
  done:)");
    EXPECT_EQ(machine.v(2)[0], 3 * lane_count);
}

TEST(Scheduler, LetsAWaveWaitForALaterOne) {
    Machine machine;
    machine.waves = 2;
    machine.lds.resize(4);
    machine.run(R"(
        v_mov_b32 v1, s101
        ds_or_b32 v0, v1
  spin: ds_read_b32 v1, v0
        v_cmp_eq_u32 vcc, 0, v1
        s_cbranch_vccnz spin)");
    EXPECT_EQ(machine.v(1)[0], 1U);
}

TEST(Scheduler, LetsAllWavesReadLdsBeforeOneOverwritesIt) {
    Machine machine;
    machine.waves = 4;
    machine.lds.assign(4, 1);
    const auto memory = machine.upload<unsigned>(0, {0});
    machine.run(R"(
        ds_read_u8 v1, v0
        s_waitcnt lgkmcnt(0)
        ds_write_b8 v0, v0
        global_atomic_add v0, v1, s[0:1])");
    EXPECT_EQ(memory[0], 4 * lane_count);
    EXPECT_EQ(machine.lds[0], 0);
}

TEST(Scheduler, LetsAllWavesReadLdsBeforeALoadDirectToItLands) {
    Machine machine;
    machine.waves = 4;
    machine.lds.assign(256, 1);
    const auto memory = machine.upload<unsigned>(0, {0, 0});
    machine.run(R"(
        ds_read_u8 v1, v0
        s_waitcnt lgkmcnt(0)
        global_load_lds_dword v0, s[0:1]
        global_atomic_add v0, v1, s[0:1] offset:4)");
    EXPECT_EQ(memory[1], 4 * lane_count);
    EXPECT_EQ(machine.lds[255], 0);
}

/// Each workgroup counts itself in, and waits for the count to reach s2.
std::string grid_barrier(const std::string& load_modifiers, const std::string& while_waiting) {
    return R"(
        s_mov_b64 exec, 1
        v_mov_b32 v1, 1
        global_atomic_add v0, v1, s[0:1]
  spin: global_load_dword v1, v0, s[0:1] )" +
           load_modifiers + "\n" + while_waiting + R"(
        v_cmp_ne_u32 vcc, s2, v1
        s_cbranch_vccnz spin)";
}

TEST(Scheduler, RunsWorkgroupsThatWaitForEachOther) {
    struct Wait {
        unsigned workgroups;
        const char* modifiers;
        const char* body;
    };
    for (const unsigned threads : {1, 3}) {
        for (const Wait& wait :
             {Wait{304, "sc1", ""}, Wait{40, "", "s_sleep 1"}, Wait{5, "", ""}, Wait{2, "", "s_add_u32 s3, s3, 1"}}) {
            Machine machine(gpu::Arch::gfx942, threads);
            const auto count = machine.upload<unsigned>(0, {0});
            machine.workgroups = machine.s(2) = wait.workgroups;
            machine.run(grid_barrier(wait.modifiers, wait.body));
            EXPECT_EQ(count[0], wait.workgroups);
        }
    }
}

TEST(Scheduler, HoldsWorkgroupsAtTheGlobalBarrier) {
    for (const unsigned threads : {1, 3}) {
        Machine machine(gpu::Arch::gfx90a, threads);
        machine.upload<unsigned>(0, {0});
        machine.workgroups = 20;
        machine.v(2).fill(machine.workgroups - 1);
        machine.run(R"(
            s_mov_b64 exec, 1
            v_mov_b32 v1, 1
            global_atomic_add v0, v1, s[0:1]
            ds_gws_barrier v2 gds
            global_load_dword v3, v0, s[0:1]
            ds_gws_barrier v2 gds
            global_atomic_add v0, v1, s[0:1]
            ds_gws_barrier v2 gds
            global_load_dword v4, v0, s[0:1])");
        EXPECT_EQ(machine.v(3)[0], 20U);
        EXPECT_EQ(machine.v(4)[0], 40U);
    }
}

TEST(Scheduler, ReportsADeadlockAtTheLoadThatIsPolled) {
    Machine machine(gpu::Arch::gfx942, 2);
    machine.upload<unsigned>(0, {0});
    machine.lds.resize(65536); // one workgroup for each of 304 CUs
    machine.workgroups = machine.s(2) = 1000;
    EXPECT_THAT([&] { machine.run(grid_barrier("sc1", "")); },
                testing::ThrowsMessage<Fault>(testing::ContainsRegex(
                    "deadlock fault in test: .* no room to start .* more workgroups.* at `global_load_dword")));
}

TEST(Scheduler, RunsEachWorkgroupOnceOnAnyNumberOfThreads) {
    for (const unsigned threads : {1, 2, 5}) {
        Machine machine(gpu::Arch::gfx942, threads);
        machine.workgroups = 1001;
        const auto counts = machine.upload(0, std::vector<unsigned>(machine.workgroups));
        machine.run("v_lshlrev_b32_e64 v0, 2, s100\n v_mov_b32 v1, 1\n global_atomic_add v0, v1, s[0:1]");
        EXPECT_EQ(std::ranges::count(counts, lane_count), 1001);
    }
}

} // namespace
} // namespace ckit::sim
