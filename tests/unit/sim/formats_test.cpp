#include "sim/formats.hpp"

#include "reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace ckit::sim {
namespace {

using namespace reference;

struct Case {
    const char* name;
    FloatFormat format;
    const Semantics& (*semantics)();
};

const Case cases[] = {
    {"f16", formats::f16, APFloat::IEEEhalf},
    {"bf16", formats::bf16, APFloat::BFloat},
    {"fp8_ocp", formats::fp8_ocp, APFloat::Float8E4M3FN},
    {"bf8_ocp", formats::bf8_ocp, APFloat::Float8E5M2},
    {"fp8_fnuz", formats::fp8_fnuz, APFloat::Float8E4M3FNUZ},
    {"bf8_fnuz", formats::bf8_fnuz, APFloat::Float8E5M2FNUZ},
    {"fp6", formats::fp6, APFloat::Float6E2M3FN},
    {"bf6", formats::bf6, APFloat::Float6E3M2FN},
    {"fp4", formats::fp4, APFloat::Float4E2M1FN},
};

class Formats : public testing::TestWithParam<Case> {
protected:
    const FloatFormat format = GetParam().format;
    const Semantics& semantics = GetParam().semantics();
    const float infinity = std::numeric_limits<float>::infinity();

    /// Rounding changes only at a value of the format and halfway to the next, so these and their neighbours in f32
    /// cover every case. Past the largest value, the format is continued by one step.
    std::vector<float> boundaries() const {
        std::vector<float> values;
        for (std::uint32_t code = 0; code <= format.largest(); ++code) {
            const float value = to_float(semantics, code);
            const float step =
                code < format.largest() ? to_float(semantics, code + 1) - value : value - to_float(semantics, code - 1);
            for (const float boundary : {value, value + step / 2}) {
                for (const float near :
                     {std::nextafter(boundary, 0.0F), boundary, std::nextafter(boundary, infinity)}) {
                    values.insert(values.end(), {near, -near});
                }
            }
        }
        values.insert(values.end(), {3.4e38F, -3.4e38F});
        return values;
    }
};

TEST_P(Formats, EveryCodeDecodesAsInLlvm) {
    for (std::uint32_t code = 0; code < 1U << format.width(); ++code) {
        const auto bits = std::bit_cast<std::uint32_t>(decode(format, code | 0xffff'ffffULL << format.width()));
        ASSERT_TRUE(matches(APFloat(to_float(semantics, code)), bits)) << code;
    }
}

TEST_P(Formats, EveryBoundaryRoundsAsInLlvm) {
    const std::vector<float> values = boundaries();
    for (const Rounding rounding : {Rounding::nearest_even, Rounding::up, Rounding::down, Rounding::toward_zero}) {
        for (const float value : values) {
            const std::uint32_t code = encode(format, value, Overflow::special, rounding);
            ASSERT_TRUE(matches(converted(APFloat(value), semantics, rounding), code))
                << std::hexfloat << value << " in mode " << static_cast<int>(rounding) << " gave " << code;
        }
    }
}

TEST_P(Formats, InfinityAndNanKeepWhatTheFormatCanHold) {
    const std::uint64_t lowest = to_bits(APFloat::getLargest(semantics, true));
    EXPECT_EQ(encode(format, -infinity, Overflow::saturate), lowest);
    for (const float special : {-infinity, std::bit_cast<float>(0xff80'0001U)}) {
        if (format.specials == Specials::none) {
            EXPECT_EQ(encode(format, special), lowest);
        } else {
            EXPECT_TRUE(matches(converted(APFloat(special), semantics), encode(format, special)));
        }
    }
}

TEST_P(Formats, StochasticRoundingGoesUpAsOftenAsTheValueIsNear) {
    for (std::uint32_t code = 0; code < format.largest(); code += 1 + format.largest() / 200) {
        const float below = to_float(semantics, code);
        const float value = below + (to_float(semantics, code + 1) - below) / 8 * 3;
        for (std::uint32_t eighth = 0; eighth < 8; ++eighth) {
            ASSERT_EQ(encode_stochastic(format, value, eighth << 29), eighth >= 5 ? code + 1 : code) << value;
        }
        ASSERT_EQ(encode_stochastic(format, below, 0xffff'ffff), code);
    }
}

INSTANTIATE_TEST_SUITE_P(All, Formats, testing::ValuesIn(cases), [](const auto& info) { return info.param.name; });

TEST(E8m0, IsAPowerOfTwoOrNan) {
    for (int code = 0; code < 255; ++code) {
        ASSERT_EQ(decode_e8m0(code), std::ldexp(1.0F, code - 127));
    }
    EXPECT_TRUE(std::isnan(decode_e8m0(255)));
}

} // namespace
} // namespace ckit::sim
