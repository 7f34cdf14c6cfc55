// Child processes of this machine. Only `host` calls run_process: everything else starts commands through a Host.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

#include <chrono>
#include <map>

namespace ckit {

using Seconds = std::chrono::duration<double>;

enum class Streams {
    separate, ///< standard output and error are collected apart
    merged,   ///< both go to `out`, in the order they were written
    terminal, ///< the child has ckit's own input, output and terminal
};

/// What a command needs of its host. A batch system queues all but queries, and a remote host keeps them running
/// when the connection drops.
enum class Work { query, build, gpu };

struct Command {
    Strings arguments;
    Path directory;                                 ///< empty: the host's default
    std::map<std::string, std::string> environment; ///< set on top of the host's own
    std::string input;                              ///< the whole of standard input
    Streams streams = Streams::separate;
    std::optional<Seconds> timeout;
    Work work = Work::query;
    /// When set, it gets standard output (with `merged`, both streams) as it comes, and `Completion::out` stays empty.
    std::function<void(std::string_view)> on_output;
};

enum class Ending { exited, signalled, timed_out };

struct Completion {
    Ending ending = Ending::exited;
    int status = 0; ///< as a shell gives it: 128 + N after signal N, 127 for no such program, 126 if it cannot run
    std::string out;
    std::string err;

    bool ok() const { return ending == Ending::exited && status == 0; }
};

/// Runs the command to its end. A timeout or a stop request ends the child and all its descendants; after a stop
/// request it throws Error with Status::interrupted.
Completion run_process(const Command& command, const std::stop_token& stop = {});

/// Throws Error with Status::interrupted if a stop was requested.
void throw_if_stopped(const std::stop_token& stop);

/// Turns chunks of output into whole lines, without their line ends.
class LineSplitter {
public:
    explicit LineSplitter(std::function<void(std::string_view)> on_line) : on_line_(std::move(on_line)) {}

    void feed(std::string_view chunk);
    void finish();

private:
    std::function<void(std::string_view)> on_line_;
    std::string pending_;
};

} // namespace ckit
