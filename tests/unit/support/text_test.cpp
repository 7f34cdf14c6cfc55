#include "support/text.hpp"

#include <gtest/gtest.h>

namespace ckit {
namespace {

TEST(Text, SplitsLinesWithEitherEnding) {
    EXPECT_EQ(split_lines("a\r\n\nb"), (std::vector<std::string_view>{"a", "", "b"}));
    EXPECT_EQ(split(" a  b\n"), (Strings{"a", "b"}));
}

TEST(Text, StripsColoursAndKeepsOtherBytes) {
    EXPECT_EQ(strip_colours("\x1b[0;1;31merror:\x1b[0m caf\xe9\x1b[K"), "error: caf\xe9");
}

TEST(Text, ParsesOnlyWholeNumbers) {
    EXPECT_EQ(parse_integer("-12"), -12);
    EXPECT_EQ(parse_integer("12k"), std::nullopt);
    EXPECT_EQ(parse_number("0.00000000e+00"), 0.0);
    EXPECT_EQ(count_of(3072, "time"), "3,072 times");
}

TEST(Text, CutsBetweenCharacters) {
    EXPECT_EQ(cut_middle("aéééééb", 4), "a\n[... 8 bytes left out ...]\néb");
    EXPECT_EQ(cut_middle("short", 5), "short");
}

TEST(Text, QuotesForTheShell) {
    EXPECT_EQ(shell_join({"-m=1", "-n=2"}), "-m=1 -n=2");
    EXPECT_EQ(shell_join({"A=b", "-m=1", "it's", "", "$(x)"}), R"('A=b' -m=1 'it'\''s' '' '$(x)')");
}

TEST(Text, FindsNearWords) {
    EXPECT_EQ(edit_distance("biuld", "build"), 1U);
    EXPECT_EQ(nearest("Biuld", {"test", "build", "bisect"}), Strings{"build"});
}

TEST(Text, HashesAsFnv1a) {
    EXPECT_EQ(short_hash("a"), "af63dc4c8601ec8c");
}

TEST(Text, DemanglesHalfPrecisionTypes) {
    EXPECT_EQ(demangle("_Z1kPDF16_PDF16bS_"), "k(_Float16*, __bf16*, _Float16*)");
    EXPECT_EQ(demangle("plain"), "plain");
}

} // namespace
} // namespace ckit
