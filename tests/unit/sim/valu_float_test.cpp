// Float instructions against LLVM's software floating point, in every rounding and denormal mode.
#include "machine.hpp"
#include "reference.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <functional>
#include <random>

namespace ckit::sim {
namespace {

using namespace reference;
using Operands = std::array<std::uint64_t, 3>;
using Reference = std::function<APFloat(APFloat, const APFloat&, const APFloat&, APFloat::roundingMode)>;

/// CKIT_TEST_SCALE multiplies the number of random cases.
unsigned scaled(unsigned count) {
    const char* scale = std::getenv("CKIT_TEST_SCALE");
    return scale == nullptr ? count : count * std::stoul(scale);
}

/// Runs `body` on each set of operands, which it finds in v[2:3], v[4:5] and v[6:7], and gives v[0:1] for each.
std::vector<std::uint64_t> evaluate(const std::string& body, const std::vector<Operands>& operands,
                                    std::uint32_t mode) {
    Machine machine(gpu::Arch::gfx950);
    machine.wave.mode.bits = mode;
    machine.workgroups = operands.size() / lane_count;
    machine.upload(0, operands);
    const auto results = machine.upload(2, std::vector<std::uint64_t>(operands.size()));
    machine.v(20) = lanes_of([](unsigned lane) { return lane; });
    machine.run(fmt::format(R"(v_lshl_add_u32 v20, s100, 6, v20
                               v_mul_lo_u32 v21, v20, 24
                               global_load_dwordx4 v[2:5], v21, s[0:1]
                               global_load_dwordx2 v[6:7], v21, s[0:1] offset:16
                               s_waitcnt vmcnt(0)
                               {}
                               v_lshlrev_b32 v21, 3, v20
                               global_store_dwordx2 v21, v[0:1], s[2:3])",
                            body));
    return {results.begin(), results.end()};
}

/// Exponents favour the ends and the middle of the range, and mantissas have runs of equal bits, which make ties.
std::vector<Operands> random_operands(const Semantics& type, unsigned count) {
    const unsigned mantissa_bits = APFloat::semanticsPrecision(type) - 1;
    const unsigned exponents = 1U << (APFloat::getSizeInBits(type) - 1 - mantissa_bits);
    std::mt19937_64 random(count);
    std::vector<Operands> operands(count);
    for (Operands& set : operands) {
        for (std::uint64_t& operand : set) {
            const std::array<std::uint64_t, 4> exponent{random(), random() % 4 - 2, exponents / 2 + random() % 8 - 4,
                                                        random()};
            const std::array<std::uint64_t, 4> mantissa{random(), random() << random() % 64,
                                                        ~(random() << random() % 64), 0};
            const std::uint64_t top = random() % 2 * exponents + exponent[random() % 4] % exponents;
            operand = top << mantissa_bits | (mantissa[random() % 7 / 2] & ((1ULL << mantissa_bits) - 1));
        }
    }
    return operands;
}

APFloat flushed_unless(bool kept, const APFloat& value) {
    return !kept && value.isDenormal() ? APFloat::getZero(value.getSemantics(), value.isNegative()) : value;
}

/// The same rounding and denormal mode is set for all types.
void check_in_mode(const std::string& body, const Semantics& from, const Semantics& to, const Reference& compute,
                   unsigned count, unsigned rounding = 0, unsigned denormals = 3) {
    const std::vector<Operands> operands = random_operands(from, count);
    const auto results = evaluate(body, operands, 0x300 | denormals * 0x50 | rounding * 5);
    for (std::size_t at = 0; at < operands.size(); ++at) {
        const auto input = [&](unsigned n) {
            return flushed_unless((denormals & 1) != 0, from_bits(from, operands[at][n]));
        };
        const APFloat exact = compute(input(0), input(1), input(2), roundings[rounding]);
        const APFloat rounded = converted(exact, to, static_cast<Rounding>(rounding));
        ASSERT_TRUE(matches(flushed_unless((denormals & 2) != 0, rounded), results[at])) << fmt::format(
            "{} of {:#x} {:#x} {:#x} gave {:#x}, not {:#x}; rounding {}, denormals {}", body, operands[at][0],
            operands[at][1], operands[at][2], results[at], to_bits(rounded), rounding, denormals);
    }
}

void check_in_all_modes(const std::string& body, const Semantics& from, const Semantics& to, const Reference& compute) {
    for (unsigned mode = 0; mode < 16; ++mode) {
        check_in_mode(body, from, to, compute, scaled(2048), mode % 4, mode / 4);
    }
}

APFloat sum(APFloat a, const APFloat& b, const APFloat& /*c*/, APFloat::roundingMode rounding) {
    a.add(b, rounding);
    return a;
}

APFloat product(APFloat a, const APFloat& b, const APFloat& /*c*/, APFloat::roundingMode rounding) {
    a.multiply(b, rounding);
    return a;
}

APFloat fused(APFloat a, const APFloat& b, const APFloat& c, APFloat::roundingMode rounding) {
    a.fusedMultiplyAdd(b, c, rounding);
    return a;
}

APFloat quotient(APFloat a, const APFloat& b, const APFloat& /*c*/, APFloat::roundingMode rounding) {
    a.divide(b, rounding);
    return a;
}

APFloat first(APFloat a, const APFloat& /*b*/, const APFloat& /*c*/, APFloat::roundingMode /*rounding*/) {
    return a;
}

TEST(VectorFloats, ArithmeticRoundsOnceAsTheModeSays) {
    const Semantics& f16 = APFloat::IEEEhalf();
    const Semantics& f32 = APFloat::IEEEsingle();
    const Semantics& f64 = APFloat::IEEEdouble();
    check_in_all_modes("v_add_f16 v0, v2, v4", f16, f16, sum);
    check_in_all_modes("v_mul_f16 v0, v2, v4", f16, f16, product);
    check_in_all_modes("v_fma_f16 v0, v2, v4, v6", f16, f16, fused);
    check_in_all_modes("v_add_f32 v0, v2, v4", f32, f32, sum);
    check_in_all_modes("v_mul_f32 v0, v2, v4", f32, f32, product);
    check_in_all_modes("v_fma_f32 v0, v2, v4, v6", f32, f32, fused);
    check_in_all_modes("v_add_f64 v[0:1], v[2:3], v[4:5]", f64, f64, sum);
    check_in_all_modes("v_mul_f64 v[0:1], v[2:3], v[4:5]", f64, f64, product);
    check_in_all_modes("v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]", f64, f64, fused);
    check_in_all_modes("v_cvt_f16_f32 v0, v2", f32, f16, first);
    check_in_all_modes("v_cvt_f32_f16 v0, v2", f16, f32, first);
    check_in_all_modes("v_cvt_f32_f64 v0, v[2:3]", f64, f32, first);
    check_in_all_modes("v_cvt_f64_f32 v[0:1], v2", f32, f64, first);
    check_in_mode("v_cvt_pk_bf16_f32 v0, v2, 0", f32, APFloat::BFloat(), first, scaled(8192));
}

/// The sequences are those that LLVM emits for a division.
TEST(VectorFloats, TheDivisionStepsGiveTheCorrectlyRoundedQuotient) {
    const Semantics& f32 = APFloat::IEEEsingle();
    const Semantics& f64 = APFloat::IEEEdouble();
    check_in_mode(R"(v_div_scale_f32 v8, s[4:5], v4, v4, v2
                     v_rcp_f32 v9, v8
                     v_div_scale_f32 v10, vcc, v2, v4, v2
                     v_fma_f32 v11, -v8, v9, 1.0
                     v_fmac_f32 v9, v11, v9
                     v_mul_f32 v11, v10, v9
                     v_fma_f32 v12, -v8, v11, v10
                     v_fmac_f32 v11, v12, v9
                     v_fma_f32 v8, -v8, v11, v10
                     v_div_fmas_f32 v8, v8, v9, v11
                     v_div_fixup_f32 v0, v8, v4, v2)",
                  f32, f32, quotient, scaled(1 << 17));
    check_in_mode(R"(v_div_scale_f64 v[8:9], s[4:5], v[4:5], v[4:5], v[2:3]
                     v_rcp_f64 v[10:11], v[8:9]
                     v_div_scale_f64 v[12:13], vcc, v[2:3], v[4:5], v[2:3]
                     v_fma_f64 v[14:15], -v[8:9], v[10:11], 1.0
                     v_fmac_f64 v[10:11], v[10:11], v[14:15]
                     v_fma_f64 v[14:15], -v[8:9], v[10:11], 1.0
                     v_fmac_f64 v[10:11], v[10:11], v[14:15]
                     v_mul_f64 v[14:15], v[12:13], v[10:11]
                     v_fma_f64 v[8:9], -v[8:9], v[14:15], v[12:13]
                     v_div_fmas_f64 v[8:9], v[8:9], v[10:11], v[14:15]
                     v_div_fixup_f64 v[0:1], v[8:9], v[4:5], v[2:3])",
                  f64, f64, quotient, scaled(1 << 17));
}

/// With `mul:2`, which IEEE mode ignores, an instruction takes the staged handler. Shortcuts apply to whole waves, so
/// waves take turns at having any values, moderate ones, and numbers.
TEST(VectorFloats, ShortcutsGiveTheBitsOfTheFullDefinitions) {
    std::vector<Operands> operands = random_operands(APFloat::IEEEsingle(), scaled(2048));
    for (std::size_t at = 0; at < operands.size(); ++at) {
        for (std::uint64_t& operand : operands[at]) {
            const bool zero = &operand != &operands[at][1] && operand % 7 == 0;
            const std::uint64_t moderate = zero ? operand & 0x8000'0000 : (operand & 0x87ff'ffff) + 0x3800'0000;
            const std::uint64_t number = operand & 0xbfff'ffff;
            operand = std::array{operand, moderate, number}[at / lane_count % 3];
        }
    }
    for (const char* body : {"v_min_f32 v0, v2, -v4", "v_max_f32 v0, |v2|, v4", "v_max3_f32 v0, v2, v4, v6",
                             "v_div_scale_f32 v0, vcc, v4, v4, v2", "v_div_fixup_f32 v0, v2, v4, v6",
                             "v_div_fmas_f32 v0, v2, v4, v6", "v_cvt_f32_f16 v0, v2", "v_cvt_f16_f32 v0, -v2"}) {
        for (const std::uint32_t mode : {0x3f0, 0x3c0, 0x3d0, 0x3e0}) {
            const auto direct = evaluate(body, operands, mode);
            const auto staged = evaluate(fmt::format("{} mul:2", body), operands, mode);
            for (std::size_t at = 0; at < operands.size(); ++at) {
                ASSERT_TRUE(matches(from_bits(APFloat::IEEEsingle(), staged[at]), direct[at])) << body << " at " << at;
            }
        }
    }
}

TEST(VectorFloats, ApproximationsKeepTheirBounds) {
    const std::tuple<const char*, double, double (*)(double)> functions[] = {
        {"v_exp_f32", 0.9, [](double x) { return std::exp2(x); }},
        {"v_log_f32", 0.51, [](double x) { return std::log2(x); }},
        {"v_rcp_f32", 0.51, [](double x) { return 1 / x; }},
        {"v_rsq_f32", 0.51, [](double x) { return 1 / std::sqrt(x); }},
        {"v_sqrt_f32", 0.51, [](double x) { return std::sqrt(x); }},
    };
    const std::vector<Operands> operands = random_operands(APFloat::IEEEsingle(), scaled(1 << 16));
    for (const auto& [mnemonic, ulps, function] : functions) {
        const auto results = evaluate(fmt::format("{} v0, v2", mnemonic), operands, 0x3f0);
        for (std::size_t at = 0; at < operands.size(); ++at) {
            const float x = to_float(APFloat::IEEEsingle(), operands[at][0]);
            const float found = to_float(APFloat::IEEEsingle(), results[at]);
            const double exact = function(flushed_unless(false, APFloat(x)).convertToFloat());
            const APFloat nearest = flushed_unless(false, converted(APFloat(exact), APFloat::IEEEsingle()));
            const bool near = nearest.isNormal() && std::abs(found - exact) <= std::ldexp(ulps, std::ilogb(exact) - 23);
            ASSERT_TRUE(near || matches(nearest, results[at]))
                << mnemonic << std::hexfloat << " of " << x << " gave " << found;
        }
    }
}

} // namespace
} // namespace ckit::sim
