#include "workspace/log.hpp"

#include "support/error.hpp"
#include "support/paths.hpp"

#include <fmt/chrono.h>

namespace ckit::workspace {
namespace {

/// One folder a day, so that finding the old logs does not mean looking at every log.
Path todays_folder() {
    const auto logs = cache_directory() / "logs";
    auto today = logs / fmt::format("{:%Y-%m-%d}", fmt::localtime(std::time(nullptr)));
    if (fs::create_directories(today)) {
        std::error_code gone;
        for (const auto& day : fs::directory_iterator(logs)) {
            if (day.last_write_time(gone) < fs::file_time_type::clock::now() - std::chrono::days(14)) {
                fs::remove_all(day, gone);
            }
        }
    }
    return today;
}

} // namespace

Log::Log(std::string_view name)
    : path_(todays_folder() / fmt::format("{:%H%M%S}-{}-{}.log", fmt::localtime(std::time(nullptr)), random_serial(8),
                                          Path(name).filename().string().substr(0, 100))),
      file_(path_, std::ios::binary) {
    if (!file_) {
        throw Error(Status::environment, "cannot write the log " + path_.string(), "check the free space there");
    }
}

void Log::write(std::string_view text) {
    file_ << text << std::flush;
}

Completion Log::run(host::Host& host, Command command, const std::function<void(std::string_view)>& on_line) {
    LineSplitter lines([&](std::string_view line) {
        file_ << host.localize(line) << '\n';
        if (on_line) {
            on_line(line);
        }
    });
    write(fmt::format("$ {}\n", cut_middle(shell_join(command.arguments), 4000)));
    command.streams = Streams::merged;
    command.on_output = [&](std::string_view chunk) {
        lines.feed(chunk);
        file_.flush();
    };
    auto completion = host.run(command);
    lines.finish();
    file_.flush();
    return completion;
}

} // namespace ckit::workspace
