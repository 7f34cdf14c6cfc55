#pragma once

#include "host/host.hpp"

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

} // namespace ckit::workspace
