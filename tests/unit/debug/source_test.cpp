#include "debug/changed_lines.hpp"
#include "debug/window_history.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <span>

namespace ckit::debug {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

/// The line that declares what the last `x` is, or 0.
int declaration_of_x(std::string_view text) {
    const SourceCode code("a.hpp", text);
    std::size_t use = 0;
    for (std::size_t at = 0; !code[at].empty(); ++at) {
        use = code[at] == "x" ? at : use;
    }
    const auto found = code.declaration(use);
    return found ? code.line(found->name) : 0;
}

TEST(SourceCode, FindsTheDeclarationThatIsInScope) {
    EXPECT_EQ(declaration_of_x("void f() {\n int x = 1;\n { int x = 2; }\n g(x); }"), 2);
    EXPECT_EQ(declaration_of_x("void f() {\n int x = 1;\n { const A<B<int>>& x = y;\n g(x); } }"), 3);
    EXPECT_EQ(declaration_of_x("void f(\n A<int, 2>& x) const {\n x = 1;\n g([&] { return x; }); }"), 2);
    EXPECT_EQ(declaration_of_x("void f() {\n auto&& [y,\n x] = g();\n if (a<b) h(x); }"), 3);
    EXPECT_EQ(declaration_of_x("void f(int x) {}\n void g() {\n // int x;\n h(\"int x;\", x); }"), 0);
}

TEST(SourceCode, LetsEachBranchOfAnIfCloseTheSameBracket) {
    EXPECT_EQ(declaration_of_x("void f() {\n int x = g(\n#if A\n 1);\n#else\n 2);\n#endif\n h(x); }"), 2);
}

TEST(SourceCode, SplitsArgumentsAtTheirOwnCommas) {
    const SourceCode code("a.hpp", "f<1, 2>(g(a, b),\n  {c, d}, h<e, f>{}, i < j);");
    Strings arguments;
    for (const SourceCode::Range range : code.list(code.calls_on(1).at(0))) {
        arguments.push_back(code.text(range));
    }
    EXPECT_THAT(arguments, ElementsAre("g(a, b)", "{c, d}", "h<e, f>{}", "i < j"));
}

TEST(SourceCode, GivesTheWholeStatementOfALine) {
    const SourceCode code(
        "a.hpp",
        "void f() {\n int x = g(A<1>{},\n {2, 3});\n h([&] {\n return x; });\n do {\n i++;\n } while (i < n);\n}");
    const auto on = [&](int line) { return code.text(code.statement_on(line)); };
    EXPECT_EQ(on(3), "int x = g(A<1>{}, {2, 3})");
    EXPECT_EQ(on(5), "return x");
    EXPECT_EQ(on(8), "while (i < n)");
    EXPECT_EQ(on(9), "");
}

ReadSource reader(const std::map<std::string, std::string>& files) {
    return [files](const std::string& path) {
        return files.contains(path) ? std::optional(files.at(path)) : std::nullopt;
    };
}

Strings edits_near(Edits& edits, const SourceLine& named) {
    Strings found;
    for (const ChangedLine& line : edits.nearest_to({named})) {
        found.push_back(fmt::format("{}: {}", to_text(line), line.text));
    }
    return found;
}

TEST(Edits, FindALineThatNowReadsLikeAnotherAndOneThatIsGone) {
    Edits edits(reader({{"/good/a.hpp", "f(m);\nf(n);\ng();\nmove();\nh();\n"}}),
                reader({{"/bad/a.hpp", "// new\nf(m);\nf(m);\ng( );\nh();\n"}}));
    edits.add({{"/good/a.hpp", 1}}, {{"/bad/a.hpp", 1}});
    EXPECT_THAT(edits_near(edits, {"/bad/a.hpp", 5}),
                ElementsAre("a.hpp:5: removed before this line: move();", "a.hpp:3: f(m);"));
    EXPECT_EQ(edits.in_bad({"/good/a.hpp", 2}), (SourceLine{"/bad/a.hpp", 3}));
    EXPECT_EQ(edits.in_bad({"/good/a.hpp", 3}), (SourceLine{"/bad/a.hpp", 4}));
}

TEST(Edits, ReachAHeaderThatHasNoInstructions) {
    const std::string pipeline = "#include \"ops/policy.hpp\"\nrun();\n";
    Edits edits(reader({{"/good/ops/a.hpp", pipeline}, {"/good/ops/policy.hpp", "#include \"a.hpp\"\nk = 8;"}}),
                reader({{"/bad/ops/a.hpp", pipeline}, {"/bad/ops/policy.hpp", "#include \"a.hpp\"\nk = 4;"}}));
    edits.add({{"/good/ops/a.hpp", 2}}, {{"/bad/ops/a.hpp", 2}});
    EXPECT_THAT(edits_near(edits, {"/bad/ops/a.hpp", 2}), ElementsAre("policy.hpp:2: k = 4;"));
}

/// "LINE PART" for the access at the first of these lines, which the others call.
Strings history_of(const std::string& text, const std::vector<int>& lines) {
    Sources sources([&](const std::string&) { return text; });
    Site access{"a.hpp", lines[0]};
    for (const int line : std::span(lines).subspan(1)) {
        access.callers.push_back({"a.hpp", line});
    }
    Strings found;
    for (const WindowStatement& statement : window_history(sources, access, false)) {
        found.push_back(fmt::format("{} {}", statement.line, to_string(statement.part)));
    }
    return found;
}

const std::string two_windows = R"(auto windows(Args args, int row) {
    const float* start = args.a + args.offset;
    auto a = make_naive_tensor_view<global>(start, args.lengths, args.strides);
    auto b = make_naive_tensor_view<global>(args.b, args.lengths, args.strides);
    auto padded = pad_tensor_view(a, tile, sequence<true, false>{});
    return make_tuple(make_tile_window(padded, tile, {row, 0}),
                      make_tile_window(b, tile, {0, 0}));
}
void fetch(Tile& tile, Window& window) {
    load_tile(tile, window);
    move_tile_window(window, {0, 32});
}
void kernel(Args args) {
    const int first_row = blockIdx.x * 64;
    auto [a, b] = windows(args, first_row);
    fetch(tile, a);
    fetch(tile, b);
})";

TEST(WindowHistory, FollowsOneWindowThroughCallersHelpersAndTuples) {
    EXPECT_THAT(history_of(two_windows, {10, 16}),
                UnorderedElementsAre("11 move", "6 origin", "14 origin", "5 padding", "3 view", "2 pointer"));
    EXPECT_THAT(history_of(two_windows, {10, 17}), UnorderedElementsAre("11 move", "7 origin", "4 view"));
    EXPECT_THAT(history_of(two_windows, {14}), IsEmpty());
}

TEST(WindowHistory, LeavesOutThePositionOfAWindowThatOnlyLendsItsView) {
    const std::string text = R"(void kernel() {
        auto first = make_tile_window(make_tensor_view(p, d), tile, {1, 0});
        move_tile_window(first, {0, 1});
        auto second = make_tile_window(first.get_bottom_tensor_view(), tile, {2, 0});
        store_tile(second, values);
    })";
    EXPECT_THAT(history_of(text, {5}), UnorderedElementsAre("4 origin", "2 view"));
}

TEST(WindowHistory, GoesThroughACallThatLeavesOutADefaultArgument) {
    const std::string text = R"(struct Epilogue { void operator()(Window& window, Tile tile, void* = nullptr) {
        store_tile(window, tile); } };
    void kernel() { auto out = make_tile_window(view, lengths, {0, 0});
        Epilogue{}(out, tile); })";
    EXPECT_THAT(history_of(text, {2, 4}), ElementsAre("3 origin"));
}

// The file may have been edited since the build.
TEST(WindowHistory, EndsOnAnyPieceOfAFile) {
    for (std::size_t cut = 0; cut < two_windows.size(); ++cut) {
        EXPECT_THAT(history_of(two_windows.substr(0, cut), {10, 16}), Not(Contains("7 origin")));
        history_of(std::string(two_windows).erase(cut, 1), {10, 16});
    }
}

} // namespace
} // namespace ckit::debug
