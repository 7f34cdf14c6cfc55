#include "host/envelope.hpp"
#include "host/jobs/record.hpp"
#include "host/jobs/run.hpp"
#include "host_scripts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ckit::host {
namespace {

struct Task {
    std::string id;
    const Command* command;
    std::string title;
};

std::string new_id(const Host& host) {
    return host.name() + "-" + random_serial(7);
}

Strings slurm_options(const SessionSettings& settings, const std::string& id, const std::vector<Task>& tasks) {
    Strings options{"--partition=" + *settings.partition, "--job-name=ckit-" + id, "--nodes=1", "--ntasks=1"};
    const bool needs_gpu = std::ranges::any_of(tasks, [](const Task& task) { return task.command->work == Work::gpu; });
    if (needs_gpu && settings.gpus != 0) {
        options.push_back(fmt::format("--gres=gpu:{}", settings.gpus.value_or(1)));
    }
    if (settings.cpus) {
        options.push_back(fmt::format("--cpus-per-task={}", *settings.cpus));
    }
    if (settings.time) {
        options.push_back("--time=" + *settings.time);
    }
    append(options, settings.slurm_options);
    return options;
}

/// The line that writes the task's record. The job joins in the client's locks, so they last for as long as it runs.
std::string preparation(const Path& folder, const Command& command, const std::vector<Path>& locks) {
    Strings supervise{"supervise", folder, command.timeout ? fmt::format("{:.3f}", command.timeout->count()) : "none"};
    for (const Path& lock : locks) {
        append(supervise, {"flock", "--shared", "--close", lock});
    }
    // A cancel that came before this process was there to be found has left its reason.
    const std::string script = fmt::format("echo $$ >{0}/pid; [ ! -s {0}/reason ] || exit\n{1}",
                                           shell_quote(folder.string()), command_script(command));
    return shell_join({"prepare", folder, script, shell_join(supervise)}) + "\n";
}

void start_tasks(ShellHost& host, const std::string& id, const std::vector<Task>& tasks) {
    const Path jobs = jobs_folder(host);
    const std::vector<Path> locks = host.held_locks();
    std::string script = job_script(host, {});
    script += "library=" + shell_quote(std::string(scripts::processes) + scripts::supervisor) + "\n";
    for (const Task& task : tasks) {
        if (!task.command->input.empty()) {
            host.write_file(jobs / task.id / "input", task.command->input);
        }
        script += preparation(jobs / task.id, *task.command, locks);
    }

    Strings launch{"launch", jobs / id};
    if (host.settings().partition) {
        launch = {"submit", jobs / id, tasks.front().id == id ? "single" : std::to_string(tasks.size())};
        append(launch, slurm_options(host.settings(), id, tasks));
    }
    script += shell_join(launch) + "\n";
    for (const Task& task : tasks) {
        const std::string title = task.title.empty() ? shell_join(task.command->arguments) : task.title;
        script += shell_join({"publish", jobs / task.id, about_job(task.id, title, host.paths())}) + "\n";
    }
    script += shell_join({"forget_old", jobs}) + " >/dev/null 2>&1 &";

    throw_if_stopped(host.stop_token());
    note_open_job(tasks.back().id);
    if (const Completion started = host.call({.text = script, .on_stop = OnStop::finish}); !started.ok()) {
        note_closed_job(tasks.back().id);
        throw Error(Status::environment, fmt::format("cannot start a job on {}: {}", host.name(), trim(started.err)),
                    host.settings().partition ? "check the session's partition, gpus and time against `sinfo`"
                                              : "check that the host has util-linux, and room in " + jobs.string());
    }
}

} // namespace

std::string start_job(Host& host, const Command& command, const std::string& title) {
    std::string id = new_id(host);
    start_tasks(*shell_of(host), id, {{id, &command, title}});
    return id;
}

Strings start_array(ShellHost& host, std::span<const Command> commands) {
    const std::string id = new_id(host);
    std::vector<Task> tasks;
    Strings ids;
    for (const Command& command : commands) {
        ids.push_back(fmt::format("{}.{}", id, ids.size()));
        tasks.push_back({ids.back(), &command});
    }
    start_tasks(host, id, tasks);
    return ids;
}

} // namespace ckit::host
