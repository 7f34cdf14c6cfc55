#include "ops/define.hpp"
#include "ops/job_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace ckit::ops {
namespace {

constexpr std::size_t finished_jobs_shown = 20;

struct ListArguments {
    bool all = false;
};

struct JobList {
    std::vector<JobSummary> jobs;
    Strings notices;
};
CKIT_DEFINE_TO_JSON(JobList, jobs, notices)

struct JobArguments {
    std::string job;
    std::optional<double> wait;
    std::optional<std::int64_t> offset;
    std::optional<std::int64_t> error_offset;
};

std::shared_ptr<host::Host> open_named(const Session& session, const std::string& name) {
    auto host = host::open_host(name, session.directory, session.local->stop_token());
    host->on_notice = session.host->on_notice;
    return host;
}

JobList list(const Session& session, const ListArguments& arguments) {
    std::set<std::string> names{"local", session.host->name()};
    std::ranges::copy(host::hosts_with_open_jobs(), std::inserter(names, names.end()));
    JobList result;
    std::vector<host::Job> jobs;
    for (const std::string& name : names) {
        try {
            std::ranges::copy(host::list_jobs(*open_named(session, name)), std::back_inserter(jobs));
        } catch (const Error& error) {
            if (name == session.host->name() || error.status() == Status::interrupted) {
                throw;
            }
            result.notices.push_back(fmt::format("the jobs of {} are not shown: {}", name, error.cause()));
        }
    }
    std::ranges::sort(jobs, std::greater(), &host::Job::started);
    std::size_t finished = 0;
    for (const host::Job& job : jobs) {
        if (arguments.all || !job.is_over() || ++finished <= finished_jobs_shown) {
            result.jobs.push_back(summary_of(job));
        }
    }
    return result;
}

std::string render_list(const JobList& list) {
    std::string text = list.jobs.empty() ? "no jobs\n" : "";
    for (const JobSummary& job : list.jobs) {
        const std::string state = job.exit_status ? fmt::format("status {}", *job.exit_status) : job.state;
        text +=
            fmt::format("{:<20} {:<11} {}  {:.70}{}\n", job.job, state, job.started, replace_all(job.title, "\n", " "),
                        job.state == "finished" || job.detail.empty() ? "" : " (" + job.detail + ")");
    }
    return text + join(list.notices, "\n");
}

JobReport follow(const Session& session, const JobArguments& arguments) {
    if (arguments.offset.value_or(0) < 0 || arguments.error_offset.value_or(0) < 0 || arguments.wait.value_or(0) < 0) {
        throw Error(Status::usage, "an offset or a wait cannot be negative", "give 0 or more");
    }
    host::Follower follower;
    follower.out.offset = arguments.offset.value_or(0);
    follower.err.offset = arguments.error_offset.value_or(0);
    follower.wait = arguments.wait ? Seconds(*arguments.wait) : session.timeout;
    if ((arguments.offset || arguments.error_offset) && !session.owns_terminal) {
        follower.limit = page_bytes;
    }
    const auto host = open_named(session, host::host_of_job(arguments.job));
    return watch_job(session, *host, arguments.job, host::follow_job, follower);
}

JobSummary cancel(const Session& session, const JobArguments& arguments) {
    return summary_of(host::cancel_job(*open_named(session, host::host_of_job(arguments.job)), arguments.job));
}

} // namespace

void add_jobs(Table& table) {
    table.push_back(Define<ListArguments>("job list", "List running and recent jobs, newest first")
                        .option(&ListArguments::all, "all", "every job of the last week")
                        .example("ckit job list")
                        .example("ckit job list --on mi300 --all")
                        .run(list, render_list));
    table.push_back(
        Define<JobArguments>("job follow", "Show a job's output until it ends; leaving does not end the job")
            .positional(&JobArguments::job, "job", "the job's id")
            .required()
            .option(&JobArguments::wait, "wait", "return after so many seconds; 0 takes what is there")
            .option(&JobArguments::offset, "offset", "give one page of the output, from this byte on")
            .option(&JobArguments::error_offset, "error_offset", "the same for standard error")
            .example("ckit job follow mi300-3fa9c21")
            .example("ckit job follow local-07be114 --wait 0 --offset 8000 --json")
            .run(follow, render_job_report, exit_status_of));
    table.push_back(Define<JobArguments>("job cancel", "End a job and every process that it started")
                        .positional(&JobArguments::job, "job", "the job's id")
                        .required()
                        .effect(Effect::destroys)
                        .example("ckit job cancel mi300-3fa9c21")
                        .run(cancel, to_sentence));
}

} // namespace ckit::ops
