#include "sim/check/hazard_rules.hpp"

#include "codeobj/disassembler.hpp"
#include "gpu/arch.hpp"
#include "sim/program.hpp"

#include <gtest/gtest.h>

namespace ckit::sim::check {
namespace {

using enum gpu::Arch;

/// The fewest wait states between the two that give no hazard.
unsigned states_needed(gpu::Arch arch, const std::string& first, const std::string& second) {
    const gpu::Target& target = gpu::target(arch);
    codeobj::Disassembler assembler(target.name);
    std::string code = first + "\n";
    for (unsigned states = 0;; ++states, code += target.is_cdna() ? "s_nop 0\n" : "v_nop\n") {
        const Program program(arch, assembler.assemble(code + second + "\ns_endpgm\n"), target.wave_size);
        std::vector<const Instruction*> path;
        for (const Instruction* at = &program.at(0); !at->has(ends_block); ++at) {
            path.push_back(at);
        }
        if (find_hazards(arch, path, path.size() - 1).empty()) {
            return states;
        }
    }
}

struct Case {
    const char* first;
    const char* second;
    std::vector<std::pair<gpu::Arch, unsigned>> states;
};

constexpr const char* matrix = "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[16:31]";
constexpr const char* doubles = "v_mfma_f64_16x16x4f64 v[8:15], v[0:1], v[2:3], v[8:15]";
constexpr const char* wmma = "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]";

TEST(HazardRules, NeedWhatTheGuidesSay) {
    const Case cases[] = {
        {"v_readfirstlane_b32 s4, v0", "global_load_dword v1, v0, s[4:5]", {{gfx908, 5}, {gfx950, 5}}},
        {"v_readfirstlane_b32 s4, v0", "v_writelane_b32 v1, 0, s4", {{gfx90a, 4}}},
        {"v_readfirstlane_b32 s4, v0", "v_mov_b32 v1, s4", {{gfx90a, 0}, {gfx942, 2}}},
        {"v_readfirstlane_b32 s4, v0\n s_and_b32 s4, s4, 1", "v_mov_b32 v1, s4", {{gfx942, 0}}},
        {"v_add_co_u32 v0, vcc, v0, v1", "v_addc_co_u32 v2, vcc, 0, v2, vcc", {{gfx942, 0}}},
        {"v_cmp_eq_u32 vcc, v0, v1", "v_div_fmas_f32 v2, v2, v3, v4", {{gfx90a, 4}}},
        {"v_cmpx_eq_u32 vcc, v0, v1", "v_mov_b32_dpp v2, v3 row_shr:1", {{gfx90a, 5}}},
        {"v_cmpx_eq_u32 vcc, v0, v1", "v_readfirstlane_b32 s0, v3", {{gfx90a, 0}, {gfx942, 4}}},
        {"v_mov_b32 v3, 0", "v_mov_b32_dpp v2, v3 row_shr:1", {{gfx942, 2}, {gfx1100, 0}}},
        {"v_mov_b32 v3, 0", "v_readfirstlane_b32 s0, v3", {{gfx90a, 0}, {gfx942, 1}}},
        {"v_mov_b32 v3, 0", "v_permlane32_swap_b32 v2, v3", {{gfx950, 2}}},
        {"v_exp_f32 v0, v0", "v_add_f32 v1, v0, v0", {{gfx90a, 0}, {gfx942, 1}, {gfx1100, 6}, {gfx1201, 0}}},
        {"v_exp_f32 v0, v0", "v_log_f32 v1, v0", {{gfx942, 0}}},
        {"v_exp_f32 v0, v0\n s_waitcnt_depctr 0xfff", "v_add_f32 v1, v0, v0", {{gfx1100, 0}}},
        {"v_exp_f32 v0, v0\n buffer_gl0_inv", "v_add_f32 v1, v0, v0", {{gfx1100, 0}}},
        {"v_mov_b32_sdwa v0, v1 dst_sel:WORD_1", "v_add_f32 v1, v0, v0", {{gfx90a, 0}, {gfx942, 1}}},
        {"global_store_dwordx4 v[0:1], v[4:7], off", "v_mov_b32 v6, 0", {{gfx90a, 1}, {gfx942, 2}}},
        {"global_store_dwordx4 v[0:1], v[4:7], off\n s_waitcnt vmcnt(0)", "v_mov_b32 v6, 0", {{gfx942, 0}}},
        {"global_store_dwordx4 v[0:1], v[4:7], off\n s_waitcnt vmcnt(1)", "v_mov_b32 v6, 0", {{gfx942, 1}}},
        {"global_store_dwordx2 v[0:1], v[4:5], off", "v_mov_b32 v5, 0", {{gfx942, 0}}},
        {"s_mov_b32 m0, 0", "global_load_lds_dword v[0:1], off", {{gfx942, 1}}},
        {"s_setreg_b32 hwreg(HW_REG_MODE), s0", "s_getreg_b32 s1, hwreg(HW_REG_MODE)", {{gfx942, 2}}},
        {"v_dot2_f32_f16 v0, v1, v2, v0", "v_add_f32 v1, v0, v0", {{gfx908, 0}, {gfx90a, 3}}},
        {"v_dot2_f32_f16 v0, v1, v2, v0", "v_dot2_f32_f16 v0, v3, v4, v0", {{gfx942, 0}}},
        {"v_mov_b32 v2, 0", matrix, {{gfx908, 2}, {gfx942, 2}}},
        {"v_accvgpr_write_b32 a16, v5", matrix, {{gfx908, 1}, {gfx90a, 2}}},
        {matrix, "v_accvgpr_read_b32 v0, a15", {{gfx908, 18}, {gfx90a, 19}, {gfx942, 11}, {gfx950, 12}}},
        {matrix, "v_accvgpr_write_b32 a16, v5", {{gfx908, 13}, {gfx90a, 15}, {gfx942, 7}}},
        {matrix, "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], v[2:3], a[0:15]", {{gfx908, 0}, {gfx90a, 0}, {gfx950, 0}}},
        {matrix, "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]", {{gfx908, 2}, {gfx90a, 16}, {gfx942, 9}}},
        {matrix, "v_mfma_f32_16x16x16f16 a[32:35], a[0:1], v[2:3], 0", {{gfx90a, 19}, {gfx942, 11}}},
        {doubles, "v_add_f64 v[0:1], v[8:9], v[8:9]", {{gfx90a, 11}, {gfx942, 11}, {gfx950, 19}}},
        {doubles, "ds_write_b64 v0, v[8:9]", {{gfx90a, 18}}},
        {wmma, "v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31]", {{gfx1100, 1}}},
        {wmma, wmma, {{gfx1100, 0}}},
    };
    for (const auto& [first, second, states] : cases) {
        for (const auto& [arch, needed] : states) {
            EXPECT_EQ(states_needed(arch, first, second), needed)
                << gpu::target(arch).name << ": " << first << "; " << second;
        }
    }
}

TEST(HazardRules, CountTheTimeThatAMatrixInstructionWaitsForItsUnit) {
    const std::string two = std::string(matrix) + "\n v_mfma_f32_32x32x8f16 a[32:47], v[0:1], v[2:3], 0";
    EXPECT_EQ(states_needed(gfx942, two, "v_accvgpr_read_b32 v0, a15"), 3);
}

} // namespace
} // namespace ckit::sim::check
