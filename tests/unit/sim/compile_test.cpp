// Compiled code against the handlers, on seeded programs.
#include "machine.hpp"

#include "codeobj/disassembler.hpp"
#include "sim/compile/formulas.hpp"
#include "sim/compile/hot_kernel.hpp"
#include "sim/instruction_set.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

namespace ckit::sim {
namespace {

using valu::Kind;

/// Few registers, so that instructions often depend on each other.
class RandomCode {
public:
    explicit RandomCode(unsigned seed) : random_(seed) {}

    std::uint32_t value() {
        constexpr std::array edges{0U, 1U, 31U, 32U, 0x7fff'ffffU, 0x8000'0000U, 0x0080'0000U, ~0U};
        return below(2) == 0 ? edges.at(below(edges.size())) : random_();
    }

    /// An instruction may read only one scalar register, or pair.
    std::string vector_instruction(const std::string& mnemonic) {
        const auto& operation =
            *static_cast<const valu::Operation*>(instruction_set(gpu::Generation::gfx9).find(mnemonic)->detail);
        const auto sources = std::span(operation.sources).first(operation.source_count);
        std::string text =
            mnemonic + (mnemonic.starts_with("v_dot") ? " " : "_e64 ") + a_register(operation.result.kind);
        text += operation.has_flag ? ", " + a_register(Kind::mask) : "";
        bool has_scalar = sources.back().kind == Kind::mask;
        for (const valu::Slot& source : sources) {
            const unsigned form = source.kind == Kind::mask ? 0 : below(5);
            const bool is_scalar = form == 4 && !std::exchange(has_scalar, true);
            text += ", " + (form == 3   ? std::to_string(static_cast<int>(below(81)) - 16)
                            : is_scalar ? a_register(source.kind, 's')
                                        : a_register(source.kind));
        }
        return text + "\n";
    }

    std::string program(const std::vector<std::string>& mnemonics) {
        std::string text;
        for (unsigned step = 0; step < 120; ++step) {
            const unsigned kind = below(40);
            const std::string pair = a_register(Kind::mask);
            text += kind < 3    ? fmt::format("s_xor_b64 {}, {}, s[10:11]\n", pair, a_register(Kind::mask))
                    : kind < 6  ? fmt::format("s_add_u32 {}, s{}, 77\n", a_register(Kind::b32, 's'), below(8))
                    : kind < 9  ? "s_mov_b64 exec, -1\n"
                    : kind == 9 ? fmt::format("s_mov_b64 exec, {}\n", pair)
                    : kind < 12
                        ? fmt::format("s_cbranch_scc{} 3\ns_waitcnt 0\n", kind % 2) + vector_instruction("v_xor_b32")
                    : kind < 14 ? fmt::format("v_bfrev_b32 v{}, v{}\n", below(8), below(8))
                                : vector_instruction(mnemonics.at(below(mnemonics.size())));
        }
        return text;
    }

private:
    unsigned below(std::size_t limit) { return random_() % limit; }

    std::string a_register(Kind kind, char file = 'v') {
        const unsigned first = 2 * below(4);
        return kind == Kind::mask        ? fmt::format("s[{}:{}]", first, first + 1)
               : valu::width(kind) == 64 ? fmt::format("{}[{}:{}]", file, first, first + 1)
                                         : fmt::format("{}{}", file, first + below(2));
    }

    std::mt19937 random_;
};

class Compile : public testing::Test {
protected:
    void SetUp() override {
        if (!use_avx2()) {
            GTEST_SKIP() << "nothing is compiled on this CPU";
        }
    }
    void TearDown() override { unsetenv("CKIT_SIM_COMPILE"); }

    static auto registers_after(const std::string& code, const char* when) {
        setenv("CKIT_SIM_COMPILE", when, 1);
        Machine machine;
        RandomCode random(code.size());
        std::ranges::generate_n(machine.vector.begin(), 8,
                                [&] { return lanes_of([&](unsigned) { return random.value(); }); });
        std::ranges::generate_n(machine.wave.scalar.begin(), 12, [&] { return random.value(); });
        machine.run(code);
        return std::pair(machine.wave.scalar, std::vector(machine.vector.begin(), machine.vector.begin() + 12));
    }

    static void expect_same_bits(const std::string& code) {
        EXPECT_TRUE(registers_after(code, "always") == registers_after(code, "never")) << code;
    }
};

TEST_F(Compile, EachFormulaGivesTheBitsOfItsHandler) {
    RandomCode random(1);
    for (const std::string& mnemonic : compile::compiled_mnemonics()) {
        for (unsigned round = 0; round < 3; ++round) {
            expect_same_bits("v_mov_b32 v8, 0\n" + random.vector_instruction(mnemonic));
        }
    }
}

TEST_F(Compile, KeepsTheOrderOfScalarsMasksAndJumps) {
    for (unsigned seed = 0; seed < 20; ++seed) {
        expect_same_bits(RandomCode(seed).program(compile::compiled_mnemonics()));
    }
}

TEST_F(Compile, LeavesModifiersAndIndexedRegistersToTheHandlers) {
    expect_same_bits(R"(v_add_u32_e64 v0, v0, v1 clamp
                        v_add_u32_sdwa v2, v2, v3 dst_sel:DWORD src0_sel:BYTE_1 src1_sel:DWORD
                        v_add_u32_dpp v4, v5, v6 row_shr:1
                        v_cndmask_b32_e64 v5, -v5, v6, s[0:1]
                        v_xor_b32 v6, v6, v0
                        v_xor_b32 v7, v7, v2
                        s_mov_b32 s0, 2
                        s_set_gpr_idx_on s0, gpr_idx(SRC0)
                        v_mov_b32 v8, v0
                        v_mov_b32 v9, v1
                        s_set_gpr_idx_off)");
}

TEST_F(Compile, WaitsUntilAKernelIsHot) {
    codeobj::Disassembler assembler("gfx942", 64);
    const Program program(gpu::Arch::gfx942, assembler.assemble("v_mov_b32 v1, v0\nv_not_b32 v2, v1\ns_endpgm\n"));
    compile::HotKernel& kernel = program.hot_kernel(0);
    kernel.add_time(std::chrono::milliseconds(1));
    EXPECT_EQ(kernel.entry(), &program.at(0));
    kernel.add_time(std::chrono::seconds(1));
    EXPECT_EQ(kernel.entry()[1].description->text, "s_endpgm");
}

} // namespace
} // namespace ckit::sim
