// A job and its output as the result of an operation.
#pragma once

#include "host/jobs.hpp"
#include "ops/operation.hpp"

namespace ckit::ops {

struct JobSummary {
    std::string job;
    std::string state;
    std::optional<int> exit_status;
    std::string title;
    std::string started; ///< ISO 8601, in UTC
    std::string detail;
};

JobSummary summary_of(const host::Job& job);
void to_json(Json& json, const JobSummary& summary);

/// "job local-3fa9c21 finished with status 2"
std::string to_sentence(const JobSummary& summary);

struct JobReport {
    JobSummary summary;
    std::string output; ///< empty where it went to the terminal as it came
    std::string errors;
    std::uint64_t next_offset = 0;
    std::uint64_t next_error_offset = 0;
    bool more = false;
    bool was_echoed = false;
};

using Following = host::Job (*)(host::Host&, const std::string& id, host::Follower&);

/// Follows the job. Its output goes to the terminal where there is one, and into the report otherwise, with the middle
/// of a long one left out. Lines with a FILE:LINE come back with local paths.
JobReport watch_job(const Session& session, host::Host& host, const std::string& id, Following following,
                    host::Follower follower = {});

void to_json(Json& json, const JobReport& report);
std::string render_job_report(const JobReport& report);

/// The command's own status; 0 while it runs, and 1 where it was ended from outside.
int exit_status_of(const JobReport& report);

} // namespace ckit::ops
