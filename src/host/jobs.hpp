// A job is a command that runs detached on its host, this machine included, so it outlives the connection and the
// client that started it. Its record is a folder on that host: see scripts/jobs.sh.
#pragma once

#include "host/host.hpp"

namespace ckit::host {

struct Job {
    std::string id; ///< HOST-SERIAL, with .N for a task of an array
    std::string title;
    double started = 0; ///< seconds since 1970
    JobState state = JobState::running;
    std::optional<int> status; ///< in the state `finished`, as a shell gives it
    std::string detail;        ///< what the batch system says of it

    bool is_over() const { return state != JobState::queued && state != JobState::running; }
};

/// One of a job's two streams. With Streams::merged, all is in `out`.
struct JobStream {
    std::uint64_t offset = 0; ///< where to begin; following moves it on
    std::function<void(std::string_view)> on_bytes = [](std::string_view) {};
};

struct Follower {
    JobStream out;
    JobStream err;
    std::optional<Seconds> wait;        ///< return after this long, though the job goes on; 0 takes what is there
    std::optional<std::uint64_t> limit; ///< return after this many bytes
    bool has_more = false;              ///< set where `limit` left output unread
};

/// Starts the command and returns the job's id. The host itself enforces the command's timeout. An empty title
/// stands for the command line.
std::string start_job(Host& host, const Command& command, const std::string& title = {});

/// Passes on the job's output until it is over, and reconnects where the connection drops. A stop request ends the
/// following, never the job.
Job follow_job(Host& host, const std::string& id, Follower& follower);

/// The same for a job that is the caller's own: a stop request cancels it.
Job attend_job(Host& host, const std::string& id, Follower& follower);

/// Ends the job's whole process tree, with SIGTERM and then SIGKILL. Works after a stop request too.
Job cancel_job(Host& host, const std::string& id);

/// The host's jobs of the last week, oldest first.
std::vector<Job> list_jobs(Host& host);

/// The name of the host that has the job. Throws a usage Error for text that is no job's id.
std::string host_of_job(const std::string& id);

/// The hosts with jobs that were started from this machine, and whose end nobody here has seen.
Strings hosts_with_open_jobs();

} // namespace ckit::host
