#pragma once

#include "host/host.hpp"
#include "support/json.hpp"

#include <fstream>

namespace ckit::workspace {

/// A local file with all the output of one build or run, so that the answer can stay short. Logs are in ckit's
/// cache, and are removed after two weeks.
class Log {
public:
    explicit Log(std::string_view name);

    void write(std::string_view text);

    /// Runs the command with both streams going here, its paths made local. `on_line` sees each line too.
    Completion run(host::Host& host, Command command, const std::function<void(std::string_view)>& on_line = {});

    const Path& path() const { return path_; }

private:
    Path path_;
    std::ofstream file_;
};

struct LogPage {
    std::string text;
    std::int64_t offset = 0;
    std::optional<std::int64_t> next_offset;
    std::int64_t size = 0;
};
void to_json(Json& json, const LogPage& page);

/// Up to `bytes` of a log, without colours and ending at a line's end. A negative offset counts from the end. Throws a
/// usage Error for a file that is not one of the logs.
LogPage read_log_page(const Path& log, std::int64_t offset, std::int64_t bytes);

} // namespace ckit::workspace
