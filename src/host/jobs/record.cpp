#include "host/jobs/record.hpp"

#include "host_scripts.hpp"
#include "support/json.hpp"
#include "support/paths.hpp"

#include <fmt/format.h>

#include <set>

namespace ckit::host {
namespace {

constexpr int record_version = 1;

Path open_jobs_folder() {
    return state_directory() / "open-jobs";
}

/// Takes the first word off the text.
std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
}

void read_state(std::string_view text, Job& job) {
    const std::string_view name = take_word(text);
    job.state = JobState::queued;
    while (job.state != JobState::lost && to_string(job.state) != name) {
        job.state = static_cast<JobState>(static_cast<int>(job.state) + 1);
    }
    if (job.state == JobState::finished) {
        job.status = static_cast<int>(parse_integer(take_word(text)).value_or(1));
    }
    job.detail = text;
}

} // namespace

Path jobs_folder(ShellHost& host) {
    // Nodes often share a home folder, and a job's process ids mean something on its own node only.
    return host.home() / "jobs" / host.name();
}

std::string job_script(const ShellHost& host, const Strings& call) {
    return fmt::format("{}{}{}\n", scripts::jobs, host.settings().partition ? scripts::slurm : "", shell_join(call));
}

std::string about_job(const std::string& id, const std::string& title, const PathMap& paths) {
    const Seconds now = std::chrono::system_clock::now().time_since_epoch();
    return json_text({{"version", record_version},
                      {"id", id},
                      {"title", title.substr(0, 500)},
                      {"started", now.count()},
                      {"paths", paths}});
}

void note_open_job(const std::string& id) {
    write_file(open_jobs_folder() / id, "");
}

void note_closed_job(const std::string& id) {
    std::error_code absent;
    fs::remove(open_jobs_folder() / id, absent);
}

Strings hosts_with_open_jobs() {
    const auto too_old = fs::file_time_type::clock::now() - std::chrono::weeks(1);
    std::set<std::string> hosts;
    std::error_code absent;
    for (const auto& note : fs::directory_iterator(open_jobs_folder(), absent)) {
        const std::string id = note.path().filename();
        if (note.last_write_time(absent) < too_old) {
            note_closed_job(id);
        } else if (!id.starts_with('.')) {
            hosts.insert(id.substr(0, id.rfind('-')));
        }
    }
    return {hosts.begin(), hosts.end()};
}

void FrameReader::feed(std::string_view chunk) {
    while (!chunk.empty()) {
        if (remaining_ > 0) {
            const std::string_view bytes = chunk.substr(0, remaining_);
            stream_->on_bytes(bytes);
            stream_->offset += bytes.size();
            remaining_ -= bytes.size();
            chunk.remove_prefix(bytes.size());
            continue;
        }
        const auto end = chunk.find('\n');
        line_.append(chunk.substr(0, end));
        if (end == std::string_view::npos) {
            return;
        }
        read_line(line_);
        line_.clear();
        chunk.remove_prefix(end + 1);
    }
}

void FrameReader::read_line(std::string_view line) {
    const std::string_view kind = take_word(line);
    if (kind == "about") {
        read_about(line);
    } else if (kind == "state" && !jobs.empty()) {
        read_state(line, jobs.back());
        on_state(jobs.back());
    } else if (follower_ && kind == "more") {
        follower_->has_more = true;
    } else if (follower_ && (kind == "out" || kind == "err")) {
        stream_ = kind == "out" ? &follower_->out : &follower_->err;
        remaining_ = parse_integer(line).value_or(0);
    }
}

void FrameReader::read_about(std::string_view text) {
    const Json about = Json::parse(text, nullptr, false);
    if (!about.is_object() || about.value("version", 0) != record_version) {
        throw Error(Status::environment, "a job's record is not of this ckit's version: " + cut_middle(text, 200),
                    "update ckit, or remove that job's folder");
    }
    jobs.push_back({about.value("id", ""), about.value("title", ""), about.value("started", 0.0)});
    paths.merge(about.value("paths", PathMap()));
    on_about();
}

} // namespace ckit::host
