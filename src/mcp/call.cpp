#include "mcp/call.hpp"

#include "host/jobs.hpp"

#include <fmt/format.h>

namespace ckit::mcp {

ops::Outcome Call::run(const Tool& tool, Json arguments, const Report& report) {
    arguments.update(tool.fixed);
    if (!tool.operation->is_long || arguments.value("background", Json()) == true) {
        const auto progress = [&](const workspace::Progress& step) { report(step.message); };
        return ops::invoke(*tool.operation, arguments, {stop_.get_token(), progress});
    }
    try {
        return run_as_job(*tool.operation, arguments, report);
    } catch (const Error& error) {
        return ops::outcome_of(error);
    }
}

ops::Outcome Call::run_as_job(const ops::Operation& operation, const Json& arguments, const Report& report) {
    // The start is never interrupted, or a job could be left that nobody knows of.
    const auto started = ops::start_as_job(operation, arguments, *host::local_host());
    const auto local = host::local_host(stop_.get_token());
    report("job " + started.id);

    std::string text;
    LineSplitter progress([&](std::string_view line) { report(std::string(line)); });
    host::Follower follower{.out = {.on_bytes = [&](std::string_view bytes) { text += bytes; }},
                            .err = {.on_bytes = [&](std::string_view bytes) { progress.feed(bytes); }},
                            .wait = Seconds(20)};
    host::Job job;
    try {
        while (job = host::follow_job(*local, started.id, follower), !job.is_over()) {
            report(fmt::format("job {} is {}", started.id, to_string(job.state)));
        }
    } catch (const Error&) {
        if (!is_abandoned_) {
            host::cancel_job(*local, started.id);
        }
        throw;
    }

    const auto json = Json::parse(read_file_if_present(started.result).value_or(""), nullptr, false);
    if (!json.is_object() || !job.status) {
        throw Error(Status::failed, fmt::format("job {} gave no result: it is {}", started.id, to_string(job.state)),
                    "job_follow shows what it printed");
    }
    if (json.contains("error")) {
        text = ops::outcome_of({Status::failed, json["error"]["cause"], json["error"]["next_step"]}).text;
    }
    return {json, text, *job.status};
}

} // namespace ckit::mcp
