#include "cmake/macros.hpp"
#include "cmake/project.hpp"
#include "support/error.hpp"
#include "support/process.hpp"

#include <gmock/gmock.h>

#include <random>

namespace ckit::cmake {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

cmake::Project read(const std::string& text, const cmake::Variables& variables = {}) {
    const TemporaryFolder folder;
    write_file(folder.path() / "CMakeLists.txt", text);
    return cmake::Reader(folder.path()).read({variables});
}

/// The value that the code leaves in `x`.
std::string x_after(const std::string& code) {
    return read(code + "\nset(result \"${x}\" CACHE STRING \"\")").cache.back().value;
}

std::string failure_of(const std::string& text) {
    try {
        read(text);
    } catch (const Error& error) {
        return error.cause();
    }
    return "no error";
}

TEST(CMake, EvaluatesAsCMakeDoes) {
    const std::pair<std::string, std::string> cases[] = {
        {"set(x a \"b c\" [=[${d}]=]) # set(x no)", "a;b c;${d}"},
        {"#[[ set(x no)\n]] SET (x yes)", "yes"},
        {"set(k b)\nset(a_b 7)\nset(x ${a_${k}})", "7"},
        {"foreach(i RANGE 2 6 2)\nlist(APPEND x n${i})\nendforeach()", "n2;n4;n6"},
        {"set(a 1 2)\nset(b p q)\nforeach(i j IN ZIP_LISTS a b)\nstring(APPEND x ${i}${j})\nendforeach()", "1p2q"},
        {"foreach(i a b c d)\nif(i STREQUAL b)\ncontinue()\nelseif(i STREQUAL d)\nbreak()\nendif()\n"
         "string(APPEND x ${i})\nendforeach()",
         "ac"},
        {"set(x 0)\nwhile(x LESS 3)\nmath(EXPR x \"${x} + 1\")\nendwhile()", "3"},
        {"set(y old)\nfunction(f)\nset(y new PARENT_SCOPE)\nset(x ${y}${ARGN} PARENT_SCOPE)\nendfunction()\nf(!)\n"
         "string(APPEND x ${y})",
         "old!new"},
        {"macro(m name)\nset(x ${name})\nendmacro()\nset(name outer)\nm(inner)\nstring(APPEND x ${name})",
         "innerouter"},
        {"function(f)\ncmake_parse_arguments(A \"FAST\" \"NAME\" \"SRCS\" ${ARGN})\n"
         "set(x ${A_FAST} ${A_NAME} ${A_SRCS} ${A_UNPARSED_ARGUMENTS} PARENT_SCOPE)\nendfunction()\n"
         "f(NAME n rest SRCS a b FAST)",
         "TRUE;n;a;b;rest"},
        {"set(x gfx942 gfx1100 gfx942)\nlist(FILTER x INCLUDE REGEX \"gfx9\")\nlist(REMOVE_DUPLICATES x)", "gfx942"},
        {"string(REGEX REPLACE \"profile_(.+)\\\\.cpp\" \"\\\\1\" x profile_gemm.cpp)", "gemm"},
        {"get_filename_component(x a/b.c.cpp NAME_WE)", "b"},
        {"if(ON OR ON AND OFF)\nset(x and_first)\nelse()\nset(x left_to_right)\nendif()", "left_to_right"},
        {"set(l a b)\nif(NOT (c IN_LIST l) AND 1.10 VERSION_GREATER 1.9 AND NOT \"l\")\nset(x yes)\nendif()", "yes"},
        {"if(gfx950 MATCHES \"gfx(9.)\")\nset(x ${CMAKE_MATCH_1})\nendif()", "95"},
    };
    for (const auto& [code, expected] : cases) {
        EXPECT_EQ(x_after(code), expected) << code;
        EXPECT_EQ(x_after("\xEF\xBB\xBF" + replace_all(code, "\n", "\r\n")), expected) << code;
    }
}

TEST(CMake, AgreesWithTheRealOne) {
    const Strings cases = {
        "cmake_path(SET x NORMALIZE a/./b/../c.tar.gz)",
        "set(p a/b.tar.gz)\ncmake_path(REPLACE_EXTENSION p LAST_ONLY xz OUTPUT_VARIABLE x)",
        "set(x a/b.tar.gz)\ncmake_path(REMOVE_EXTENSION x)",
        "set(x a/b.c)\ncmake_path(REPLACE_FILENAME x d.e)\ncmake_path(APPEND x f g)",
        "set(p a/b.c.d)\ncmake_path(GET p STEM LAST_ONLY x)",
        "set(x /a/b/c)\ncmake_path(RELATIVE_PATH x BASE_DIRECTORY /a/d)",
        "set(x ../b)\ncmake_path(ABSOLUTE_PATH x BASE_DIRECTORY /a/c NORMALIZE)",
        "get_filename_component(x ../b ABSOLUTE BASE_DIR /a/c)",
        "get_filename_component(x a/b.c.d EXT)",
        "set(l a b c d)\nlist(SUBLIST l 1 2 x)",
        "set(l a b c d)\nlist(GET l 0 -1 x)",
        "set(x a b c d)\nlist(REMOVE_AT x 0 -1)\nlist(INSERT x 1 e f)",
        "set(x a.c b.h)\nlist(TRANSFORM x PREPEND s/ REGEX c$)",
        "string(MAKE_C_IDENTIFIER 1a-b.c x)",
        "set(n v)\nstring(CONFIGURE [[@n@ ${n}]] x)",
        "set(on 2)\nstring(CONFIGURE \"#cmakedefine on @on@\\n#  cmakedefine01 on\\n\\n#cmakedefine01 none\" x)",
        "set(a off)\nset(b b-NOTFOUND)\nstring(CONFIGURE \"#cmakedefine a 1\\n #cmakedefine b\" x)",
        "set(a b-notfound)\nstring(CONFIGURE [[#cmakedefine a \"\\n\"]] x)",
        "string(FIND a.b.c . x REVERSE)",
        "separate_arguments(x UNIX_COMMAND \"-a  -b\")",
        "set(x \"a\\\nb\")",
        "set(x outer)\nblock()\nset(x inner)\nendblock()",
        "block(PROPAGATE x)\nset(x inner)\nendblock()",
        "cmake_language(CALL set x called)",
        "cmake_language(EVAL CODE \"set(x evaluated)\")",
        "set(ENV{CKIT_TEST} a)\nif(DEFINED ENV{CKIT_TEST})\nset(x $ENV{CKIT_TEST})\nendif()",
        // NOLINTNEXTLINE(bugprone-suspicious-missing-comma): one script on two lines
        "set_property(GLOBAL APPEND PROPERTY P a)\nset_property(GLOBAL APPEND_STRING PROPERTY P b)\n"
        "get_property(x GLOBAL PROPERTY P)",
        "string(REGEX MATCH b x abc)",
    };
    const TemporaryFolder folder;
    std::string script = "cmake_minimum_required(VERSION 3.25)\n";
    std::string ours;
    for (const std::string& code : cases) {
        script += "unset(x)\n" + code + "\nmessage(\"${x}\")\n";
        ours += x_after(code) + "\n";
    }
    write_file(folder.path() / "cases.cmake", script);
    EXPECT_EQ(ours, run_process({{"cmake", "-P", folder.path() / "cases.cmake"}}).err);
}

TEST(CMake, KnowsTheTestsAndTheTopFoldersMacros) {
    const Project project = read("add_compile_definitions(A=1 B)\nadd_definitions(-DC -Wall)\nremove_definitions(-DB)\n"
                                 "add_test(NAME one COMMAND $<TARGET_FILE:p> 1)\nadd_test(two sh p.sh)\n"
                                 "set_tests_properties(one PROPERTIES LABELS \"a;b\")\nadd_executable(p p.cpp)");
    EXPECT_THAT(project.definitions, ElementsAre("A=1", "C"));
    EXPECT_EQ(project.tests.at("one").target, "p");
    EXPECT_THAT(project.tests.at("one").labels, ElementsAre("a", "b"));
    EXPECT_EQ(project.tests.at("two").target, "");
}

TEST(CMake, AFileHasTheMacrosOfItsFoldersAndThoseThatItsTargetsShare) {
    const TemporaryFolder folder;
    const Path top = fs::canonical(folder.path());
    write_file(top / "CMakeLists.txt", "add_definitions(-DTOP -DGONE)\nadd_subdirectory(a)\nadd_subdirectory(b)");
    write_file(top / "b/CMakeLists.txt", "add_definitions(-DOF_B)");
    write_file(top / "a/CMakeLists.txt", R"(remove_definitions(-DGONE)
        add_compile_definitions(OF_A=1)
        add_executable(one own.cpp both.cpp)
        add_executable(two both.cpp)
        target_compile_options(one PRIVATE -O2 -DSHARED -DSIZE=1 INTERFACE -DFOR_OTHERS)
        target_compile_definitions(two PUBLIC SHARED SIZE=2)
        execute_process(COMMAND probe OUTPUT_VARIABLE answer)
        if(answer)
            target_compile_definitions(one PRIVATE IN_DOUBT)
        endif())");
    const auto macros_of = [&](const Path& file) { return read_for_file(top, {}, top / file).definitions; };
    EXPECT_THAT(macros_of("a/own.cpp"), ElementsAre("TOP", "OF_A=1", "SHARED", "SIZE=1"));
    EXPECT_THAT(macros_of("a/both.cpp"), ElementsAre("TOP", "OF_A=1", "SHARED"));
    EXPECT_THAT(macros_of("a/new/mine.cpp"), ElementsAre("TOP", "OF_A=1"));
    EXPECT_THAT(macros_of("/elsewhere/mine.cpp"), ElementsAre("TOP", "GONE"));
}

TEST(CMake, TakesEveryBranchOfAnUnknownCondition) {
    const cmake::Project project = read("execute_process(COMMAND probe OUTPUT_VARIABLE answer)\n"
                                        "if(answer STREQUAL yes)\nadd_executable(a a.cpp)\nreturn()\n"
                                        "else()\nadd_executable(b b.cpp)\nendif()\n"
                                        "add_executable(c c.cpp)\nadd_executable(named_${answer} d.cpp)");
    ASSERT_EQ(project.targets.size(), 3);
    EXPECT_FALSE(project.find("a")->certain);
    EXPECT_FALSE(project.find("b")->certain);
    EXPECT_TRUE(project.find("c")->certain);
}

TEST(CMake, TellsSwitchesThatAddFromThoseThatRemove) {
    const cmake::Project project = read("option(EXTRA \"\" OFF)\noption(ONLY_LIBS \"\" OFF)\noption(NO_DPP \"\" ON)\n"
                                        "if(EXTRA AND NOT ONLY_LIBS AND NOT NO_DPP AND TYPES MATCHES fp8)\nendif()\n"
                                        "if(NOT GUARD)\nreturn()\nendif()");
    EXPECT_EQ(project.switches, (cmake::Variables{{"EXTRA", "ON"}, {"GUARD", "ON"}, {"NO_DPP", "OFF"}}));
}

TEST(CMake, RefusesBrokenAndEndlessFiles) {
    EXPECT_THAT(failure_of("set(a 1)\nset(b \"2)"), HasSubstr("CMakeLists.txt:2: a quote is never closed"));
    EXPECT_THAT(failure_of("\nif(a)\nendforeach()"), HasSubstr(":3: endforeach() has no foreach()"));
    EXPECT_THAT(failure_of("function(f)\nf()\nendfunction()\nf()"), HasSubstr("does not end"));
    EXPECT_THAT(failure_of("add_subdirectory(.)"), HasSubstr("does not end"));
    EXPECT_THAT(failure_of("set(a a)\nwhile(ON)\nset(a ${a}${a})\nendwhile()"), HasSubstr("grows past"));
}

TEST(CMake, SurvivesAnyArguments) {
    const Strings commands = {"set",
                              "unset",
                              "list",
                              "string",
                              "math",
                              "option",
                              "add_library",
                              "add_custom_target",
                              "get_property",
                              "set_property",
                              "get_target_property",
                              "cmake_parse_arguments",
                              "cmake_path",
                              "get_directory_property",
                              "add_test",
                              "add_custom_command",
                              "set_tests_properties",
                              "separate_arguments"};
    const Strings words = {"x",         "${x}",      "\"\"",       "-1",           "7",      "(",        "GET",
                           "APPEND",    "REGEX",     "REPLACE",    "MATCHALL",     "CACHE",  "IN",       "FILTER",
                           "SUBSTRING", "TRANSFORM", "PARSE_ARGV", "PARENT_SCOPE", "GLOBAL", "PROPERTY", "NOT",
                           "RANGE",     "ZIP_LISTS", "MATCHES",    "\"(*\""};
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the same cases in every run
    std::string text;
    for (int line = 0; line < 3000; ++line) {
        std::string arguments;
        for (auto count = random() % 6; count > 0; --count) {
            const std::string& word = words[random() % words.size()];
            arguments += word == "(" ? "( ) " : word + " ";
        }
        text += commands[random() % commands.size()] + "(" + arguments + ")\n";
        text += "if(" + arguments + ")\nendif()\nforeach(" + arguments + ")\nendforeach()\n";
    }
    const TemporaryFolder folder;
    write_file(folder.path() / "CMakeLists.txt", text + "add_executable(last last.cpp)");
    for (const bool traces : {false, true}) {
        EXPECT_NE(Reader(folder.path()).read({.traces = traces}).find("last"), nullptr);
    }
}

} // namespace
} // namespace ckit::cmake
