#include "hip/printf_format.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cstdint>

namespace ckit::hip {
namespace {

std::string slot(std::uint64_t bits) {
    return {reinterpret_cast<const char*>(&bits), sizeof bits};
}

// The device widens 32 bits with zeros.
std::string number(int value) {
    return slot(static_cast<std::uint32_t>(value));
}

std::string real(double value) {
    return slot(std::bit_cast<std::uint64_t>(value));
}

std::string text(std::string value) {
    value.resize((value.size() / 8 + 1) * 8);
    return value;
}

TEST(PrintfFormat, ReadsIntegersByTheirLength) {
    EXPECT_EQ(format_printf("%d %u %hhd %lld %zx %c",
                            number(-1) + number(-1) + number(255) + slot(~0ULL) + slot(1ULL << 40) + number('A')),
              "-1 4294967295 -1 -1 10000000000 A");
}

TEST(PrintfFormat, TakesFlagsWidthsAndStars) {
    EXPECT_EQ(format_printf("%+08.2f|%*d|%.*e|%.*f",
                            real(3.14159) + number(-4) + number(7) + number(1) + real(1500) + number(-1) + real(1)),
              "+0003.14|7   |1.5e+03|1.000000");
}

TEST(PrintfFormat, SkipsTheTerminatorAndPaddingOfStrings) {
    EXPECT_EQ(format_printf("%s,%s,%.2s,%d", text("8 bytes!") + text("") + text("abc") + number(5)), "8 bytes!,,ab,5");
}

TEST(PrintfFormat, KeepsWhatIsNoConversion) {
    EXPECT_EQ(format_printf("100%% %y \xff %", ""), "100% %y \xff %");
}

TEST(PrintfFormat, StopsWhereTheArgumentsDoAndNeverWritesThroughOne) {
    EXPECT_EQ(format_printf("%d and %s", number(1)), "1 and ");
    EXPECT_EQ(format_printf("a%nb%d", slot(8) + number(2)), "ab2");
}

} // namespace
} // namespace ckit::hip
