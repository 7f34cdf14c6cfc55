// The client's side of a job's record (scripts/jobs.sh), and of the frames in which a host reports on it:
//
//     about JSON        a job begins
//     out N, err N      N bytes of its output follow
//     state LINE
//     more              output was left unread
#pragma once

#include "host/jobs.hpp"
#include "host/shell_host.hpp"

namespace ckit::host {

/// The status of a script that finds no record.
constexpr int no_such_job = 44;

Path jobs_folder(ShellHost& host);

/// The script that calls one function of scripts/jobs.sh.
std::string job_script(const ShellHost& host, const Strings& call);

/// The `about` line of a new job.
std::string about_job(const std::string& id, const std::string& title, const PathMap& paths);

/// Notes on this machine that a job is open on another host, or no longer.
void note_open_job(const std::string& id);
void note_closed_job(const std::string& id);

class FrameReader {
public:
    /// Output goes to the follower, whose offsets move on.
    explicit FrameReader(Follower* follower = nullptr) : follower_(follower) {}

    void feed(std::string_view chunk);

    std::vector<Job> jobs; ///< each with its latest state
    PathMap paths;
    std::function<void()> on_about = [] {};
    std::function<void(const Job&)> on_state = [](const Job&) {};

private:
    void read_line(std::string_view line);
    void read_about(std::string_view text);

    Follower* follower_;
    JobStream* stream_ = nullptr;
    std::uint64_t remaining_ = 0;
    std::string line_;
};

} // namespace ckit::host
