#include "support/process.hpp"

#include "support/error.hpp"

#include <gtest/gtest.h>

#include <fstream>

namespace ckit {
namespace {

bool is_running(const std::string& id) {
    std::string status;
    std::getline(std::ifstream("/proc/" + std::string(trim(id)) + "/stat"), status);
    return !status.empty() && !contains(status, ") Z ");
}

TEST(Process, KeepsStreamsApartAndPassesInput) {
    const auto done = run_process({.arguments = {"sh", "-c", "cat; echo $WORD >&2; pwd; exit 3"},
                                   .directory = "/",
                                   .environment = {{"WORD", "two"}},
                                   .input = std::string(300000, 'x')});
    EXPECT_EQ(done.out, std::string(300000, 'x') + "/\n");
    EXPECT_EQ(done.err, "two\n");
    EXPECT_EQ(done.status, 3);
}

TEST(Process, ReportsSignalsAndMissingPrograms) {
    const auto killed = run_process({{"sh", "-c", "kill -KILL $$"}});
    EXPECT_EQ(killed.ending, Ending::signalled);
    EXPECT_EQ(killed.status, 137);
    EXPECT_EQ(run_process({{"ckit-no-such-program"}}).status, 127);
}

TEST(Process, StopEndsDescendantsInOtherSessions) {
    std::stop_source source;
    std::string id;
    const Command command{.arguments = {"sh", "-c", "setsid sleep 600 & echo $!; wait"},
                          .on_output = [&](std::string_view text) {
                              id = text;
                              source.request_stop();
                          }};
    EXPECT_THROW(run_process(command, source.get_token()), Error);
    ASSERT_FALSE(id.empty());
    EXPECT_FALSE(is_running(id));
}

TEST(Process, TimesOut) {
    EXPECT_EQ(run_process({.arguments = {"sleep", "600"}, .timeout = Seconds(0.05)}).ending, Ending::timed_out);
}

TEST(Process, SplitsChunksIntoLines) {
    Strings lines;
    LineSplitter splitter([&](std::string_view line) { lines.emplace_back(line); });
    splitter.feed("a\r");
    splitter.feed("\nb\n\nc");
    splitter.finish();
    EXPECT_EQ(lines, (Strings{"a", "b", "", "c"}));
}

TEST(Files, WritingKeepsPermissionsAndLinks) {
    const TemporaryFolder folder;
    const auto file = folder.path() / "a/b";
    write_file(file, "one");
    fs::permissions(file, fs::perms::owner_all);
    fs::create_symlink(file, folder.path() / "link");
    write_file(folder.path() / "link", "two");
    EXPECT_EQ(read_file(file), "two");
    EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_all);
    EXPECT_EQ(read_file_if_present(folder.path() / "none"), std::nullopt);
}

TEST(Files, ASecondLockWaits) {
    const TemporaryFolder folder;
    const FileLock first(folder.path() / "lock");
    std::stop_source source;
    EXPECT_THROW(FileLock(folder.path() / "lock", source.get_token(), [&] { source.request_stop(); }), Error);
}

} // namespace
} // namespace ckit
