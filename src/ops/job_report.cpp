#include "ops/job_report.hpp"

#include "support/excerpt.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <re2/re2.h>

namespace ckit::ops {
namespace {

using Sink = std::function<void(std::string_view)>;

constexpr std::size_t kept_output = 8000;

/// Gives diagnostics local paths, and leaves other output, such as a file's content or that of pwd, as it is.
class DiagnosticLocalizer {
public:
    DiagnosticLocalizer(const host::Host& host, Sink sink) : host_(host), sink_(std::move(sink)) {}

    void feed(std::string_view bytes) {
        constexpr std::size_t longest_line = 1 << 16;
        pending_.append(bytes);
        // An unfinished line is held back only if it may hold a path.
        std::size_t ready = pending_.find_last_of("\r\n") + 1;
        if (pending_.find('/', ready) == std::string::npos || pending_.size() - ready > longest_line) {
            ready = pending_.size();
        }
        pass(std::string_view(pending_).substr(0, ready));
        pending_.erase(0, ready);
    }

    void finish() { pass(pending_); }

private:
    void pass(std::string_view text) const {
        static const RE2 place(R"([^\s:](?::\d+|\(\d+\)|", line \d+))", RE2::Latin1);
        std::string result;
        while (!text.empty()) {
            const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
            result += contains(line, "/") && RE2::PartialMatch(line, place) ? host_.localize(line) : std::string(line);
            text.remove_prefix(line.size());
        }
        sink_(result);
    }

    const host::Host& host_;
    Sink sink_;
    std::string pending_;
};

} // namespace

CKIT_DEFINE_TO_JSON(JobSummary, job, state, exit_status, title, started, detail)

JobSummary summary_of(const host::Job& job) {
    const std::string started = fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(job.started)));
    return {job.id, std::string(to_string(job.state)), job.status, job.title, started, job.detail};
}

std::string to_sentence(const JobSummary& summary) {
    const std::string state =
        summary.exit_status ? fmt::format("finished with status {}", *summary.exit_status) : summary.state;
    return fmt::format("job {}: {}{}", summary.job, state, summary.detail.empty() ? "" : " (" + summary.detail + ")");
}

JobReport watch_job(const Session& session, host::Host& host, const std::string& id, Following following,
                    host::Follower follower) {
    // A page is passed on whole, however much longer its local paths make it.
    Excerpt output(follower.limit ? SIZE_MAX : kept_output);
    Excerpt errors = output;
    const bool echoes = session.owns_terminal;
    DiagnosticLocalizer out(host, echoes ? session.echo_out : [&](std::string_view bytes) { output.add(bytes); });
    DiagnosticLocalizer err(host, echoes ? session.echo_err : [&](std::string_view bytes) { errors.add(bytes); });
    follower.out.on_bytes = [&](std::string_view bytes) { out.feed(bytes); };
    follower.err.on_bytes = [&](std::string_view bytes) { err.feed(bytes); };
    const JobSummary summary = summary_of(following(host, id, follower));
    out.finish();
    err.finish();
    const std::string hint = fmt::format("page through it with `ckit job follow {} --offset 0`", id);
    if (echoes && !summary.exit_status) {
        session.echo_err(to_sentence(summary) + "\n");
    }
    return {summary, output.text(hint), errors.text(hint), follower.out.offset, follower.err.offset, follower.has_more,
            echoes};
}

void to_json(Json& json, const JobReport& report) {
    json = report.summary;
    json.update({{"output", report.output},
                 {"errors", report.errors},
                 {"next_offset", report.next_offset},
                 {"next_error_offset", report.next_error_offset},
                 {"more", report.more}});
}

std::string render_job_report(const JobReport& report) {
    if (report.was_echoed) {
        return "";
    }
    const std::string more =
        fmt::format("more follows: offset {}, error_offset {}\n", report.next_offset, report.next_error_offset);
    return to_sentence(report.summary) + "\n" + with_line_end(report.output) + with_line_end(report.errors) +
           (report.more ? more : "");
}

int exit_status_of(const JobReport& report) {
    const bool goes_on = report.summary.state == to_string(host::JobState::queued) ||
                         report.summary.state == to_string(host::JobState::running);
    return report.summary.exit_status.value_or(goes_on ? 0 : 1);
}

} // namespace ckit::ops
